package main

import (
	"context"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/tcs-mcp/tcs-mcp/sdk/shell"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// Change sends all operations as one script, in which neighbours share a
// process: two hundred files land by one mv.
func (r *remote) Change(ctx context.Context, ops []transport.Op) error {
	var body strings.Builder
	body.WriteString(":\n")
	for len(ops) > 0 {
		n := 1
		for n < len(ops) && together(ops[0], ops[n]) {
			n++
		}
		for group := ops[:n]; len(group) > 0; {
			fit := batchLength(group, func(op transport.Op) int { return len(op.Path) })
			code, err := groupScript(group[:fit])
			if err != nil {
				return err
			}
			body.WriteString(code + " || exit\n")
			group = group[fit:]
		}
		ops = ops[n:]
	}
	return r.script(ctx, body.String(), nil, io.Discard)
}

func together(a, b transport.Op) bool {
	if a.Kind != b.Kind || a.Kind == transport.Symlink {
		return false
	}
	if a.Kind == transport.Rename || a.Kind == transport.Copy {
		return a.Replace == b.Replace && keepsName(a) && keepsName(b) && path.Dir(a.Path) == path.Dir(b.Path) && path.Dir(a.To) == path.Dir(b.To)
	}
	return a.Perm == b.Perm
}

func keepsName(op transport.Op) bool { return path.Base(op.Path) == path.Base(op.To) }

func groupScript(group []transport.Op) (string, error) {
	first := group[0]
	paths, targets := pathsOf(group)
	checkParents := "tcs_real " + shell.Join(parentsOf(paths)...) + "; "
	switch first.Kind {
	case transport.Mkdir:
		mode := ""
		if first.Perm != 0 {
			mode = fmt.Sprintf("-m %o ", first.Perm.Perm())
		}
		return fmt.Sprintf("tcs_real %[1]s; mkdir -p %[2]s-- %[1]s", shell.Join(paths...), mode), nil
	case transport.Rename:
		return renames(group), nil
	case transport.Remove:
		return checkParents + "rm -rf -- " + shell.Join(paths...), nil
	case transport.Copy:
		return fmt.Sprintf("%stcs_real %s; tcs_regular %s; tcs_absent %s; cp -P --reflink=auto --preserve=mode,timestamps %s",
			checkParents, shell.Quote(path.Dir(first.To)), shell.Join(paths...), shell.Join(targets...), operands(group)), nil
	case transport.Symlink:
		return checkParents + "ln -sT -- " + shell.Join(first.To, first.Path), nil
	}
	return "", fmt.Errorf("unknown operation %d", first.Kind)
}

func renames(group []transport.Op) string {
	paths, targets := pathsOf(group)
	from, to := path.Dir(paths[0]), path.Dir(targets[0])
	code := "tcs_real " + shell.Join(from, to) + "; "
	if from != to {
		code += "tcs_same_device " + shell.Join(from, to) + "; "
	}
	if len(group) > 1 && !group[0].Replace { // short names, written once, spare bash most of its work
		names := make([]string, len(paths))
		for i, p := range paths {
			names[i] = path.Base(p)
		}
		return fmt.Sprintf("%snames=(%s); cd -- %s || exit; tcs_move_exclusive %s", code, shell.Join(names...), shell.Quote(from), shell.Quote(to))
	}
	if group[0].Replace {
		return code + "mv -f " + operands(group)
	}
	// mv -n may skip a file in silence, which then is still at its old name.
	return fmt.Sprintf("%stcs_absent %s; mv -n %s || exit; tcs_absent %s", code, shell.Join(targets...), operands(group), shell.Join(paths...))
}

// operands are the arguments of mv or cp, which never mean "into that folder" by accident.
func operands(group []transport.Op) string {
	if len(group) == 1 {
		return "-T -- " + shell.Join(group[0].Path, group[0].To)
	}
	paths, _ := pathsOf(group)
	return "-t " + shell.Quote(path.Dir(group[0].To)) + " -- " + shell.Join(paths...)
}

func pathsOf(group []transport.Op) (paths, targets []string) {
	for _, op := range group {
		paths, targets = append(paths, op.Path), append(targets, op.To)
	}
	return paths, targets
}
