package main

import (
	"cmp"
	"context"
	"os"
	"os/user"
	"runtime"
	"sync"

	"github.com/tcs-mcp/tcs-mcp/sdk"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport/localfs"
)

type direct struct {
	localfs.Files
	// open ends at Close, and with it every command. Each holds running for reading.
	open    context.Context
	end     context.CancelFunc
	running sync.RWMutex
}

func newDirect() *direct {
	open, end := context.WithCancel(context.Background())
	return &direct{open: open, end: end}
}

func (*direct) Configure(_ context.Context, config sdk.Config) error {
	return config.Decode(&struct{}{})
}

func (*direct) Connect(context.Context) (transport.Host, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return transport.Host{}, err
	}
	name, _ := os.Hostname()
	// Without cgo, accounts kept in LDAP are known only by $USER.
	login := cmp.Or(os.Getenv("USER"), os.Getenv("LOGNAME"))
	if account, err := user.Current(); err == nil {
		login = account.Username
	}
	return transport.Host{Name: name, OS: runtime.GOOS, User: login, Home: home, Shell: cmp.Or(os.Getenv("SHELL"), "/bin/bash")}, nil
}

func (d *direct) Close() error {
	d.end()
	d.running.Lock()
	defer d.running.Unlock()
	return nil
}
