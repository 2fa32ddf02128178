package files

import (
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/tcs-mcp/tcs-mcp/core/internal/action"
	"github.com/tcs-mcp/tcs-mcp/core/internal/text"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

func notFound(p string) error {
	return fmt.Errorf("%q does not exist; list_files shows what does (relative paths start at the first root)", p)
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func describeKind(kind transport.Kind) string {
	return map[transport.Kind]string{
		transport.Missing: "missing", transport.File: "a file", transport.Directory: "a folder",
		transport.Link: "a link", transport.Special: "a FIFO, socket or device",
	}[kind]
}

// summarize puts the end of each path after the lead, within a token's summary.
func summarize(lead string, paths ...string) string {
	const arrow = " -> "
	room := (action.SummaryLength - len([]rune(lead)) - 2 - len(arrow)*(len(paths)-1)) / len(paths)
	ends := make([]string, len(paths))
	for i, p := range paths {
		ends[i] = text.End(p, room)
	}
	return lead + ": " + strings.Join(ends, arrow)
}

func notExactDestination(destination, source string) error {
	return fmt.Errorf("the destination is the exact path of the result, never a folder to drop it into; write %q", destination+path.Base(source))
}

func reservedPlace(p string) error {
	return fmt.Errorf("%q is the place of a root, or of a folder that holds a root or protected files; choose another destination", p)
}
