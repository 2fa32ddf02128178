package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/tcs-mcp/tcs-mcp/sdk/shell"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

func (r *remote) Exec(ctx context.Context, command transport.Command, stdout, stderr io.Writer) (exit transport.Exit, err error) {
	if strings.Contains(strings.Join(command.Argv, "")+command.Dir+strings.Join(command.Env, ""), "\x00") {
		return exit, errNUL
	}
	err = r.use(ctx, func(ctx context.Context, l *link) error {
		w, err := l.pool.take(ctx)
		if err != nil {
			return err
		}
		defer l.pool.put(w)
		exit, err = w.run(ctx, w.execRequest(command), stdout, stderr)
		return err
	})
	return exit, err
}

func (w *worker) execRequest(command transport.Command) request {
	if command.Env == nil {
		command.Env = w.greeting.env
	}
	name, prelude := w.environment(command.Env)
	argv := shell.Join(command.Argv...)
	if strings.Contains(command.Argv[0], "=") { // env would take it for a variable
		argv = `"$tcs_nice" -n 0 -- ` + argv
	}
	body := "cd -- " + shell.Quote(cmp.Or(command.Dir, w.greeting.host.Home)) + " || exit 127; "
	body += fmt.Sprintf(`export -n LC_ALL PATH PWD OLDPWD; export -- _ "${%[1]s[@]}" 2>/dev/null; `+
		`exec "$tcs_env" -u _ -u SHLVL -u PWD -u OLDPWD -- "${%[1]s_odd[@]}" %[2]s`, name, argv)
	return request{prelude: prelude, body: body, input: command.Stdin, timeout: command.Timeout, finish: command.Finish, relay: !command.ReadOnly}
}

var (
	shellName = regexp.MustCompile(`^[A-Za-z_]\w*=`)
	// bash gives these a meaning of its own, or refuses to set them.
	specialName = regexp.MustCompile(`^(_|tcs_\w*|BASH\w*|COMP_\w*|EPOCH\w*|SHELLOPTS|POSIXLY_CORRECT|E?UID|PPID|S?RANDOM|SECONDS|LINENO|` +
		`HISTCMD|OPTIND|GROUPS|FUNCNAME|DIRSTACK|PIPESTATUS|MAILCHECK|SHLVL|(OLD)?PWD|EXECIGNORE)=`)
)

// environment names two arrays on the host that hold env, with the code to define
// them if they are new: a login environment is too big to send with every call.
// Variables are exported by bash where they can be, because other users of the
// login node can see arguments. The odd ones go through env.
func (w *worker) environment(env []string) (name, prelude string) {
	const kept = 8
	key := strings.Join(env, "\x00")
	if name, ok := w.environments[key]; ok {
		return name, ""
	}
	if len(w.environments) == kept {
		clear(w.environments)
	}
	name = fmt.Sprintf("tcs_env%d", len(w.environments))
	w.environments[key] = name
	var plain, odd []string
	for _, variable := range env {
		if shellName.MatchString(variable) && !specialName.MatchString(variable) {
			plain = append(plain, variable)
		} else if strings.Contains(variable, "=") {
			odd = append(odd, variable)
		}
	}
	return name, fmt.Sprintf("%[1]s=(%[2]s) %[1]s_odd=(%[3]s)", name, shell.Join(plain...), shell.Join(odd...))
}
