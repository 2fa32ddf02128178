// Package journal keeps the record of changes: one private, append-only JSON
// Lines file that all of a user's servers share. Nothing is read at start-up, and
// queries read from the end, so its size costs little.
package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// Journal is one server's handle on the file.
//
// POSIX locks on a second file coordinate the servers. Byte 0 is held while
// appending. Each server also holds the byte numbered by its id for as long as
// it lives, which tells others, also on another login node, whether an
// unfinished action is still being worked on.
type Journal struct {
	path   string
	server int64

	mu    sync.Mutex
	locks *os.File // never closed: that would drop this process's locks
}

// New touches nothing yet.
func New(dir string) *Journal {
	return &Journal{path: filepath.Join(dir, "journal.jsonl"), server: 1 + rand.Int64N(1<<40)}
}

// Append adds an entry. If admit is not nil, it runs first, with all servers
// locked out, and its error stops the append.
func (j *Journal) Append(entry Entry, admit func() error) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.openLocks(); err != nil {
		return &WriteError{j.path, err}
	}
	// Appends are whole even without the lock, which some cluster file systems lack.
	if err := j.lock(0, syscall.F_SETLKW, syscall.F_WRLCK); err == nil {
		defer func() { _ = j.lock(0, syscall.F_SETLK, syscall.F_UNLCK) }()
	} else if admit != nil {
		return &WriteError{j.path, fmt.Errorf("a daily budget needs file locks: %w", err)}
	}
	if admit != nil {
		if err := admit(); err != nil {
			return err
		}
	}
	entry.Version, entry.Time, entry.Server = Version, time.Now().UTC().Truncate(time.Millisecond), j.server
	if err := j.write(entry); err != nil {
		return &WriteError{j.path, err}
	}
	return nil
}

// WriteError is a failure of the journal itself.
type WriteError struct {
	path string
	err  error
}

func (e *WriteError) Error() string {
	return fmt.Sprintf("cannot write the journal %s: %v; free some space or correct its permissions", e.path, e.err)
}

func (j *Journal) write(entry Entry) error {
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(j.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if size, err := file.Seek(0, io.SeekEnd); err == nil && size > 0 {
		var last [1]byte
		if _, err := file.ReadAt(last[:], size-1); err != nil || last[0] != '\n' { // torn by a crash
			line = append([]byte("\n"), line...)
		}
	}
	if _, err := file.Write(append(line, '\n')); err != nil {
		return err
	}
	if entry.Submission != nil { // money depends on these, so they outlast a power cut too
		return file.Sync()
	}
	return file.Close()
}

func (j *Journal) openLocks() (err error) {
	if err := os.MkdirAll(filepath.Dir(j.path), 0o700); err != nil || j.locks != nil {
		return err
	}
	if j.locks, err = os.OpenFile(filepath.Join(filepath.Dir(j.path), "journal.lock"), os.O_RDWR|os.O_CREATE, 0o600); err == nil {
		_ = j.lock(j.server, syscall.F_SETLK, syscall.F_WRLCK)
	}
	return err
}

func (j *Journal) lock(offset int64, command int, kind int16) error {
	for {
		err := syscall.FcntlFlock(j.locks.Fd(), command, &syscall.Flock_t{Type: kind, Start: offset, Len: 1})
		if !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}

// Mine reports whether this server wrote the entry.
func (j *Journal) Mine(entry Entry) bool { return entry.Server == j.server }

// WriterAlive reports whether another server wrote the entry and still runs.
// Where locks cannot tell, an entry of the last day is given the benefit of the doubt.
func (j *Journal) WriterAlive(entry Entry) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	probe := syscall.Flock_t{Type: syscall.F_WRLCK, Start: entry.Server, Len: 1}
	if j.openLocks() != nil || syscall.FcntlFlock(j.locks.Fd(), syscall.F_GETLK, &probe) != nil {
		return !j.Mine(entry) && time.Since(entry.Time) < 24*time.Hour
	}
	return probe.Type != syscall.F_UNLCK
}
