package sshtest

import (
	"net"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// link is one connection through the proxy, served by an sshd of its own.
type link struct {
	client, server net.Conn
	frozen         atomic.Bool
}

// Connections counts the connections made so far.
func (s *Server) Connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.links)
}

// Cut drops every open connection. New ones still work.
func (s *Server) Cut() { s.each((*link).close) }

// Freeze makes every open connection go silent without closing, as when a laptop
// loses its network. New ones still work.
func (s *Server) Freeze() { s.each(func(l *link) { l.frozen.Store(true) }) }

func (s *Server) each(do func(*link)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.links {
		do(l)
	}
}

func (l *link) close() {
	_ = l.client.Close()
	_ = l.server.Close()
}

func (s *Server) accept(listener net.Listener) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		server, err := s.startSSHD()
		if err != nil {
			_ = client.Close()
			continue
		}
		l := &link{client: client, server: server}
		s.mu.Lock()
		s.links = append(s.links, l)
		s.mu.Unlock()
		go l.forward(client, server, s.roundTrip/2)
		go l.forward(server, client, s.roundTrip/2)
	}
}

func (s *Server) startSSHD() (net.Conn, error) {
	syscall.ForkLock.RLock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "proxy"), os.NewFile(uintptr(pair[1]), "sshd")
	defer ours.Close()
	defer theirs.Close()
	cmd := exec.Command(s.sshd[0], s.sshd[1:]...)
	cmd.Stdin, cmd.Stdout = theirs, theirs
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s.running.Go(func() { _ = cmd.Wait() })
	return net.FileConn(ours)
}

type packet struct {
	data [64 << 10]byte
	size int
	due  time.Time
}

var packets = sync.Pool{New: func() any { return new(packet) }}

// forward delays each packet without limiting how many are under way.
func (l *link) forward(from, to net.Conn, delay time.Duration) {
	underWay := make(chan *packet, 1024)
	go func() {
		defer close(underWay)
		for {
			p := packets.Get().(*packet)
			var err error
			if p.size, err = from.Read(p.data[:]); err != nil {
				return
			}
			p.due = time.Now().Add(delay)
			underWay <- p
		}
	}()
	for p := range underWay {
		time.Sleep(time.Until(p.due))
		if !l.frozen.Load() {
			_, _ = to.Write(p.data[:p.size])
		}
		packets.Put(p)
	}
	if !l.frozen.Load() {
		l.close()
	}
}
