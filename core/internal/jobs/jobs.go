// Package jobs is the job loop: check, submit, find, wait, read, diagnose and
// cancel. It joins what PJM says with the site's rules, the roots and the journal.
package jobs

import (
	"context"
	"fmt"
	"slices"

	"github.com/tcs-mcp/tcs-mcp/core/internal/config"
	"github.com/tcs-mcp/tcs-mcp/core/internal/files"
	"github.com/tcs-mcp/tcs-mcp/core/internal/journal"
	"github.com/tcs-mcp/tcs-mcp/core/internal/login"
	"github.com/tcs-mcp/tcs-mcp/core/internal/pjm"
	"github.com/tcs-mcp/tcs-mcp/sdk/rules"
)

// Rules is all of a profile's rules plugins together.
type Rules interface {
	Check(ctx context.Context, job rules.Job) (rules.Verdict, error)
	Describe(ctx context.Context) ([]rules.Site, error)
}

// Service works on one account's jobs.
type Service struct {
	profile *config.Profile
	host    *login.Host
	pjm     *pjm.Client
	tree    *files.Tree
	rules   Rules
	journal *journal.Journal
	poller  *poller
}

// New connects to nothing yet.
func New(profile *config.Profile, host *login.Host, client *pjm.Client, tree *files.Tree, siteRules Rules, j *journal.Journal) *Service {
	s := &Service{profile: profile, host: host, pjm: client, tree: tree, rules: siteRules, journal: j}
	s.poller = newPoller(client.Live, s.complete)
	return s
}

// MaxIDs bounds the ids in one call. A sweep or a chain needs only its parent's.
const MaxIDs = 100

func parseIDs(given []string) ([]pjm.ID, error) {
	if len(given) == 0 || len(given) > MaxIDs {
		return nil, fmt.Errorf("give 1 to %d job ids; a sweep or a chain needs only its parent's", MaxIDs)
	}
	var ids []pjm.ID
	for _, s := range given {
		id, err := pjm.ParseID(s)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}
