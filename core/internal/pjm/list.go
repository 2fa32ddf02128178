package pjm

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// MaxHistoryDays is the longest history that pjstat takes.
const MaxHistoryDays = 365

// A dialect is the form of pjstat that a site accepts. The zero value is the best.
type dialect struct {
	form   form
	noDays bool // history is asked for without day=N, which gives three days
}

type form int

const (
	fullData     form = iota
	provenData        // only the items that have been seen to work on Genkai
	verboseTable      // names are cut, and there are no paths
	plainTable        // no end codes either; pjwait supplies them
)

const provenItems = "jid,st,sdt,elp,ec,sn,pc,nnumu,mmszu,uctmut,sctmut"

// argv asks for the live list if days is zero, and else for the history.
func (d dialect) argv(days int, ids []ID) []string {
	argv := []string{"pjstat"}
	if days > 0 {
		if argv = append(argv, "--history"); !d.noDays {
			argv = append(argv, fmt.Sprintf("day=%d", days))
		}
	}
	switch d.form {
	case fullData:
		argv = append(argv, "-s", "-E", "--choose", allItems(), "--data", "--delimiter", "\t")
	case provenData:
		argv = append(argv, "-s", "-E", "--choose", provenItems, "--data", "--delimiter", "\t")
	case verboseTable:
		argv = append(argv, "-E", "-v")
	case plainTable:
		argv = append(argv, "-E")
	}
	return append(argv, idStrings(ids)...)
}

// Queries lists the forms of pjstat that Live (for zero days) or History may use,
// the preferred one first.
func Queries(days int) (queries [][]string) {
	for f := fullData; f <= plainTable; f++ {
		queries = append(queries, dialect{form: f}.argv(days, nil))
	}
	return queries
}

// An unknown, misplaced or forbidden option, in PJM's words or a wrapper's.
var refusedOption = regexp.MustCompile(`PJM 02(0[1-4]|70) |(?i)(unknown|invalid|unrecognized|illegal) option|usage:`)

// after returns what to try after a failure, dropping only what was refused.
func (d dialect) after(err error, days int) (next dialect, ok bool) {
	var failure *CommandError
	var unreadable *FormatError
	said := ""
	if errors.As(err, &failure) {
		said = failure.Output.Text()
	}
	switch {
	case !refusedOption.MatchString(said) && !errors.As(err, &unreadable):
		return d, false
	case days > 0 && !d.noDays && (strings.Contains(said, "day") || d.form == plainTable && said != ""):
		d.noDays = true
	case d.form == fullData && (!strings.Contains(said, "--choose") || strings.Contains(said, "PJM 0201") || strings.Contains(said, "PJM 0202")):
		d.form = verboseTable
	default:
		d.form++
	}
	return d, d.form <= plainTable
}

func (c *Client) dialectFor(days int) dialect {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.dialects[min(days, 1)]
}

// Shortcomings says what the site's pjstat has been found not to give.
func (c *Client) Shortcomings(history bool) (notes []string) {
	live, past := c.dialectFor(0), c.dialectFor(1)
	if history && past.noDays {
		notes = append(notes, "this site refuses day=N, so the history covers only PJM's default of 3 days")
	}
	if live.form != fullData || history && past.form != fullData {
		notes = append(notes, "this site refuses the full form of pjstat, so names may be cut or missing, and some figures and paths are absent")
	}
	return notes
}

// Live lists the rows of jobs that have not ended, or only those of ids. Pass
// rows through [Families].
func (c *Client) Live(ctx context.Context, ids ...ID) ([]*Job, error) { return c.rows(ctx, 0, ids) }

// History is Live for jobs that ended in the last days.
func (c *Client) History(ctx context.Context, days int, ids ...ID) ([]*Job, error) {
	return c.rows(ctx, days, ids)
}

func (c *Client) rows(ctx context.Context, days int, ids []ID) ([]*Job, error) {
	d := c.dialectFor(days)
	var first error
	refused := false
	for {
		output, err := c.query(ctx, d.argv(days, ids)...)
		var jobs []*Job
		if err == nil {
			jobs, err = parseListing(output)
		}
		// After output that was not understood, silence from another form proves nothing.
		if err == nil && (first == nil || refused || len(jobs) > 0) {
			if refused { // output that is not understood may be a passing fault
				c.mu.Lock()
				c.dialects[min(days, 1)] = d
				c.mu.Unlock()
			}
			return jobs, c.addEndCodes(ctx, jobs)
		}
		var failure *CommandError
		if first == nil {
			first, refused = err, errors.As(err, &failure)
		}
		var ok bool
		if d, ok = d.after(err, days); !ok {
			if refused {
				return nil, err
			}
			return nil, first
		}
	}
}

// parseListing is ParsePjstat for output in which the state was asked for.
func parseListing(output string) ([]*Job, error) {
	jobs, err := ParsePjstat(output)
	if len(jobs) > 0 && !slices.ContainsFunc(jobs, func(j *Job) bool { return j.State != "" || j.IsParent() }) {
		return nil, &FormatError{"pjstat", "no job has a state", output}
	}
	return jobs, err
}

// addEndCodes asks pjwait about ended jobs that pjstat gave no codes for. If that
// fails they stay unknown.
func (c *Client) addEndCodes(ctx context.Context, jobs []*Job) error {
	const most = 5000 // fits a command line
	lacking, argv := map[ID]*Job{}, []string{"pjwait", "-w", "waitnone"}
	for _, job := range slices.Backward(jobs) {
		if job.State == "EXT" && job.Status == Unknown && job.PJMCode == nil && !job.IsParent() && len(lacking) < most {
			lacking[job.ID], argv = job, append(argv, string(job.ID))
		}
	}
	if len(lacking) > 0 {
		out, _ := c.Run(ctx, argv...)
		applyPjwait(string(out.Stdout), lacking)
	}
	return ctx.Err()
}

// All lists live jobs and those of the last days, if any, as families.
func (c *Client) All(ctx context.Context, days int) ([]*Job, error) {
	if days > 0 {
		if rows, ok, err := c.liveThenHistory(ctx, days, nil); ok || err != nil {
			return Families(rows), err
		}
	}
	// In this order, a job that ends in between is in both lists and not in neither.
	rows, err := c.Live(ctx)
	if err == nil && days > 0 {
		var ended []*Job
		ended, err = c.History(ctx, days)
		rows = append(rows, ended...)
	}
	return Families(rows), err
}

// Find looks jobs up in the live list, then in the history. Ids that are in
// neither are absent from the result.
func (c *Client) Find(ctx context.Context, ids ...ID) (map[ID]*Job, error) {
	if len(ids) == 1 {
		rows, ok, err := c.liveThenHistory(ctx, MaxHistoryDays, ids)
		if found := Index(rows); err != nil || ok && (len(rows) == 0 || found[ids[0]] != nil) {
			return found, err
		}
	}
	rows, err := c.Live(ctx, ids...)
	if err != nil {
		return nil, err
	}
	return c.Complete(ctx, rows, ids)
}

// Complete indexes live rows, and adds from the history those of ids that are not among them.
func (c *Client) Complete(ctx context.Context, live []*Job, ids []ID) (map[ID]*Job, error) {
	found := Index(live)
	missing := slices.DeleteFunc(slices.Clone(ids), func(id ID) bool { return found[id] != nil })
	if len(missing) == 0 {
		return found, nil
	}
	ended, err := c.History(ctx, MaxHistoryDays, missing...)
	if err != nil {
		return nil, err
	}
	return Index(slices.Concat(live, ended)), nil
}

// Index maps the id of each job and sub job in rows to it.
func Index(rows []*Job) map[ID]*Job {
	index := map[ID]*Job{}
	for _, job := range Families(rows) {
		index[job.ID] = job
		for _, sub := range job.SubJobs {
			index[sub.ID] = sub
		}
	}
	return index
}

// liveThenHistory runs both queries in one call to the host, and the second only
// if the first does not mention the one id. If PJM gives trouble ok is false,
// and the caller asks step by step.
func (c *Client) liveThenHistory(ctx context.Context, days int, ids []ID) (rows []*Job, ok bool, err error) {
	const separator = "--- tcs-mcp: history ---"
	live, history := c.dialectFor(0).argv(0, ids), c.dialectFor(days).argv(days, ids)
	parameters := make([]string, len(live))
	for i := range live {
		parameters[i] = fmt.Sprintf(`"${%d}"`, i+1)
	}
	first := strings.Join(parameters, " ") + " || exit"
	if len(ids) == 1 {
		first = fmt.Sprintf(`live=$(%s) || exit; printf '%%s\n' "$live"; case $live in *"%s"*) exit; esac`, strings.Join(parameters, " "), ids[0])
	}
	script := fmt.Sprintf(`%s; shift %d; printf '\n%%s\n' '%s'; exec "$@"`, first, len(live), separator)
	out, err := c.Run(ctx, slices.Concat([]string{"/bin/sh", "-c", script, "sh"}, live, history)...)
	if err != nil || failed(out) {
		return nil, false, err
	}
	liveOutput, historyOutput, ranHistory := strings.Cut(string(out.Stdout), "\n"+separator+"\n")
	rows, liveErr := parseListing(liveOutput)
	ended, historyErr := parseListing(historyOutput)
	if rows = append(rows, ended...); liveErr != nil || historyErr != nil || !ranHistory && len(rows) == 0 {
		return nil, false, nil
	}
	return rows, true, c.addEndCodes(ctx, rows)
}
