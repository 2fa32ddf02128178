package tools

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tcs-mcp/tcs-mcp/core/internal/text"
)

// maxMessage has room for write_file's largest content once it is escaped.
const maxMessage = 32 << 20

// Serve speaks MCP, a message a line, until the input ends or ctx does. It
// answers a malformed or oversized line with an error and goes on. The SDK's own
// transport would end the server, and Codex does not start it again.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	c := &lineConn{out: out, messages: make(chan jsonrpc.Message), closed: make(chan struct{})}
	if _, err := s.Connect(context.WithoutCancel(ctx), c, nil); err != nil {
		return err
	}
	go c.receive(bufio.NewReaderSize(in, 64<<10))
	select {
	case <-ctx.Done():
	case <-c.closed:
	}
	return nil
}

type lineConn struct {
	messages chan jsonrpc.Message
	closed   chan struct{}
	closing  sync.Once

	writing sync.Mutex
	out     io.Writer
}

func (c *lineConn) Connect(context.Context) (mcp.Connection, error) { return c, nil }
func (c *lineConn) SessionID() string                               { return "" }

func (c *lineConn) Close() error {
	c.closing.Do(func() { close(c.closed) })
	return nil
}

func (c *lineConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-c.messages:
		return message, nil
	case <-c.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *lineConn) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return c.writeLine(line)
}

func (c *lineConn) writeLine(line []byte) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := c.out.Write(append(line, '\n'))
	return err
}

func (c *lineConn) receive(in *bufio.Reader) {
	defer c.Close()
	for {
		line, tooLong, readErr := readLine(in)
		if len(bytes.TrimSpace(line)) > 0 {
			c.deliver(line, tooLong)
		}
		if readErr != nil {
			return
		}
	}
}

// readLine keeps only the start of a line that is too long.
func readLine(in *bufio.Reader) (line []byte, tooLong bool, err error) {
	for {
		part, err := in.ReadSlice('\n')
		if tooLong = tooLong || len(line)+len(part) > maxMessage; !tooLong {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, tooLong, err
		}
	}
}

var requestID = regexp.MustCompile(`^\s*\{[^{]*?"id"\s*:\s*(\d{1,15}|"[\w-]*")`)

func (c *lineConn) deliver(line []byte, tooLong bool) {
	err := fmt.Errorf("the message is over the limit of %s; send large files with transfer_files", text.Bytes(maxMessage))
	if !tooLong {
		var message jsonrpc.Message
		if message, err = jsonrpc.DecodeMessage(line); err == nil {
			select {
			case c.messages <- message:
			case <-c.closed:
			}
			return
		}
	}
	id := []byte("null")
	if match := requestID.FindSubmatch(line[:min(len(line), 1000)]); match != nil {
		id = match[1]
	}
	reason, _ := json.Marshal(text.Clip(err.Error(), 300))
	_ = c.writeLine(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, id, jsonrpc.CodeInvalidRequest, reason))
}
