package commands

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tcs-mcp/tcs-mcp/core/internal/bash"
	"github.com/tcs-mcp/tcs-mcp/core/internal/text"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// initModules also finds an installation outside /etc, which the login
// environment names but whose function did not survive the way here.
const initModules = `type module >/dev/null 2>&1 || [ ! -f "$MODULESHOME/init/bash" ] || . "$MODULESHOME/init/bash"` + "\n" + bash.InitModules + "\n"

// Module is one that can be loaded.
type Module struct {
	Name string `json:"name"`
	// Default marks the version that the site has chosen for the bare name.
	Default bool `json:"default,omitempty"`
}

// Modules is a page of them, in the order of `module avail`.
type Modules struct {
	Modules []Module `json:"modules"`
	text.Paging
	Note string `json:"note,omitempty"`
}

// ListModules returns the modules whose name holds query, in any case.
func (s *Service) ListModules(ctx context.Context, query string, offset int) (Modules, error) {
	env, err := s.host.Env(ctx)
	if err != nil {
		return Modules{}, err
	}
	out, err := s.host.Capture(ctx, transport.Command{
		Argv: bashArgv(true), Stdin: []byte("{\n" + initModules + "module -t avail\n} </dev/null 2>&1\n"),
		Env:     env.With("LC_ALL", "C").With("MODULES_COLOR", "never").With("MODULES_AVAIL_INDEPTH", "1"),
		Timeout: min(s.profile.CommandTimeout, 2*time.Minute), ReadOnly: true,
	})
	if err != nil {
		return Modules{}, fmt.Errorf("module avail: %w", err)
	}
	all := parseAvail(string(out.Stdout))
	if out.Code != 0 && len(all) == 0 {
		return Modules{}, fmt.Errorf("`module avail` failed on the host (exit status %d): %s\nCheck that it works in a login shell there", out.Code, text.Clip(out.Text(), 1000))
	}
	all = slices.DeleteFunc(all, func(m Module) bool {
		return !strings.Contains(strings.ToLower(m.Name), strings.ToLower(strings.TrimSpace(query)))
	})
	result := Modules{Note: "these are the login node's; some appear only once a compiler or CUDA module is loaded, and compute nodes may have others"}
	if out.Code != 0 {
		result.Note = fmt.Sprintf("`module avail` ended with status %d, so some may be missing; %s", out.Code, result.Note)
	}
	result.Modules, result.Paging = text.Page(text.Window(all, offset, len(all)), offset, len(all))
	return result, nil
}

// parseAvail reads the terse listing: a line for each folder, ending in a colon,
// and one for each module, as in "gcc/12(default) <L>".
func parseAvail(output string) (modules []Module) {
	seen := map[string]bool{}
	for line := range strings.Lines(output) {
		entry, _, _ := strings.Cut(strings.TrimSpace(line), " <")
		name, symbols, _ := strings.Cut(strings.TrimSuffix(entry, ")"), "(")
		if bash.CheckModule(name) != nil || strings.HasSuffix(name, ":") || strings.HasSuffix(name, "/") || seen[name] {
			continue
		}
		seen[name] = true
		modules = append(modules, Module{name, slices.Contains(strings.Split(symbols, ":"), "default")})
	}
	return modules
}
