package pjm

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func FuzzDirectives(f *testing.F) {
	f.Add("#!/bin/bash\n#PJM -L \"rscgrp=a-batch,node=2x3\" -jS # note\n#PJM --bulk --sparam 0-9\nmpiexec -n 4 ./a.out\n#PJM -N late\n", "-L elapse=1h")
	f.Add("\uFEFF#PJM -L vnode=1(core=3;mem=5Mi)\r\n#PJM --step --sparam jid=1,sd=ec!=0\r\n", "-z jid")
	f.Add("#PJM -o 'a b' --at 2027\ncd $(dirname $0); export A=${B:-1}; ((n++)); sleep 9d\nconda activate x\n", "--mpi proc=4 -x A=1")
	f.Fuzz(func(t *testing.T, script, args string) {
		request, findings := ParseScript([]byte(script), "job.sh", strings.Fields(args))
		findings = append(findings, Lint([]byte(script), request, Grant{Cores: 4, WithoutGPUs: true})...)
		lines := 1 + strings.Count(script, "\n") + strings.Count(script, "\r")
		for _, finding := range findings {
			if finding.Field == "" || finding.Message == "" || finding.Fix == "" || finding.Line < 0 || finding.Line > lines {
				t.Errorf("incomplete finding %+v", finding)
			}
		}
		if min(request.Nodes, request.Vnodes, request.VnodeCores, request.GPUs, request.SubJobs, int(request.Elapse)) < 0 {
			t.Errorf("a negative size would lower the cost: %+v", request.Job)
		}
	})
}

func FuzzPjstatAndStats(f *testing.F) {
	for _, seed := range []string{dataListing, plainListing, verboseListing, statsFile, limitsListing, capacityListing, "JOB ID Node Information\nJOB ID : 1\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, output string) {
		_, _ = ParseLimits(output)
		_, _ = ParsePjshowrsc(output)
		rows, err := ParsePjstat(output)
		var unreadable *FormatError
		if err != nil && (rows != nil || !errors.As(err, &unreadable)) {
			t.Fatalf("got %d rows with %v", len(rows), err)
		}
		for _, job := range rows {
			if id, err := ParseID(string(job.ID)); err != nil || id != job.ID {
				t.Errorf("a row has the id %q", job.ID)
			}
			clean := job.State == "EXT" && job.Signal == 0 && shown(job.ExitCode) == "0" && shown(job.PJMCode) == "0"
			if clean != (job.Status == Succeeded) {
				t.Errorf("wrong verdict: %s", describe(job))
			}
		}
		if index := Index(rows); len(index) > len(rows) {
			t.Errorf("%d rows became %d jobs", len(rows), len(index))
		}
	})
}

func FuzzDurations(f *testing.F) {
	for _, seed := range []string{"1:30:00", "30:00", "3600", "1h30m", "01 02:00:00 (93600)", "0000:30:00-0001:00:00", "-", "99999999999:00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if seconds, known, err := parseReportedTime(s); seconds < 0 || known && err != nil {
			t.Errorf("%q was reported as %d, %v, %v", s, seconds, known, err)
		}
		elapse, err := ParseElapse(s)
		if err != nil {
			return
		}
		if again, err := ParseElapse(FormatElapse(elapse)); elapse < time.Second || again != elapse {
			t.Errorf("%q is %v, and then %v (%v)", s, elapse, again, err)
		}
	})
}

func FuzzIDs(f *testing.F) {
	for _, seed := range []string{"123", "0123[04]", "123_1", "1-9", "1[1-9]", "--all", "1_2[3]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		id, err := ParseID(s)
		if err != nil {
			return
		}
		if again, _ := ParseID(string(id)); again != id || strings.Trim(string(id), "0123456789[]_") != "" || id.Parent().Compare(id) > 0 {
			t.Errorf("%q became %q, and then %q", s, id, again)
		}
		if answer := ParsePjsub("[INFO] PJM 0000 pjsub Job "+string(id)+" submitted.", nil); answer.ID != id {
			t.Errorf("%q was submitted as %q", id, answer.ID)
		}
	})
}
