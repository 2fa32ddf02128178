package plugins

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/tcs-mcp/tcs-mcp/sdk/rules"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// Check asks every rules plugin, and fails if any cannot answer. The verdict has
// all their findings, and the highest rate that one of them knows.
func (s *Set) Check(ctx context.Context, job rules.Job) (merged rules.Verdict, err error) {
	for _, slot := range s.rules {
		verdict, err := ask(ctx, slot, func(ctx context.Context, r rules.Rules) (rules.Verdict, error) { return r.Check(ctx, job) })
		if err != nil {
			return merged, err
		}
		for _, finding := range verdict.Findings {
			if finding.Severity != rules.Warning { // a misspelt severity must not let a job through
				finding.Severity = rules.Error
			}
			merged.Findings = append(merged.Findings, finding)
		}
		if rate := verdict.PointsPerHour; rate != nil {
			if *rate < 0 || math.IsNaN(*rate) || math.IsInf(*rate, 0) {
				return merged, fmt.Errorf("plugin %s gave %v points an hour, which is no rate; report it to its author", slot.plugin.Program(), *rate)
			}
			if merged.PointsPerHour == nil || *rate > *merged.PointsPerHour {
				merged.PointsPerHour = rate
			}
		}
		merged.Cores, merged.MemoryBytes = max(merged.Cores, verdict.Cores), max(merged.MemoryBytes, verdict.MemoryBytes)
	}
	return merged, nil
}

// Describe returns each rules plugin's site, as far as they answer.
func (s *Set) Describe(ctx context.Context) (sites []rules.Site, err error) {
	for _, slot := range s.rules {
		site, siteErr := ask(ctx, slot, func(ctx context.Context, r rules.Rules) (rules.Site, error) { return r.Describe(ctx) })
		if err = errors.Join(err, siteErr); siteErr == nil {
			sites = append(sites, site)
		}
	}
	return sites, err
}

// ask tries twice if the plugin is lost, since rules are a pure function.
func ask[T any](ctx context.Context, slot *slot, question func(context.Context, rules.Rules) (T, error)) (answer T, err error) {
	for range 2 {
		process, startErr := slot.get(ctx)
		if startErr != nil {
			return answer, startErr
		}
		limited, cancel := context.WithTimeout(ctx, answerTimeout)
		answer, err = question(limited, process.Rules())
		cancel()
		if err == nil || ctx.Err() != nil {
			return answer, err
		}
		if errors.Is(err, context.DeadlineExceeded) {
			process.Stop()
			err = fmt.Errorf("it hung for %s", answerTimeout)
		}
		if !errors.Is(err, transport.ErrOutcomeUnknown) {
			break
		}
	}
	return answer, fmt.Errorf("rules plugin %s could not answer: %s. No job is submitted unchecked; try again, or test the plugin with `tcs-mcp plugin test`",
		slot.plugin.Program(), err.Error())
}
