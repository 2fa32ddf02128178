package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// moduleFunction is the body of the stand-in for Environment Modules, in POSIX shell.
const moduleFunction = `() { case "$1" in
  load|add) shift
    while [ $# -gt 0 ]; do
      case "$1" in
      -*) ;;
      *missing*) echo "ERROR: Unable to locate a modulefile for '$1'" >&2; return 1 ;;
      *) export LOADEDMODULES="${LOADEDMODULES:+$LOADEDMODULES:}$1" ;;
      esac
      shift
    done ;;
  purge) export LOADEDMODULES= ;;
  list) echo "${LOADEDMODULES:-No Modulefiles Currently Loaded.}" >&2 ;;
  esac
}`

// installModuleProgram provides the stand-in to shells that do not import bash's functions.
func (s store) installModuleProgram() error {
	if err := os.MkdirAll(s.path(toolsFolder), 0o700); err != nil {
		return err
	}
	path := s.path(toolsFolder, "module")
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	return os.WriteFile(path, []byte("#!/bin/sh\nmodule"+moduleFunction+"\nmodule \"$@\"\n"), 0o700)
}

// submittedEnvironment is the part of a job's environment that pjsub decides.
// Of two entries with one name, the later wins.
func (r *request) submittedEnvironment() []string {
	env := []string{"PATH=/usr/local/bin:/usr/bin:/bin", "USER=" + userName(), "LOGNAME=" + userName()}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		kept := slices.Contains([]string{"HOME", "USER", "LOGNAME", "PATH", "PJMSIM_DIR"}, name)
		if kept || r.exportAll && !strings.HasPrefix(name, "LD_") && !strings.HasPrefix(name, "PJM_") {
			env = append(env, entry)
		}
		if slices.Contains([]string{"HOME", "LANG", "LOGNAME", "MAIL", "PATH", "SHELL", "TZ"}, name) {
			env = append(env, "PJM_O_"+entry)
		}
	}
	nodes := max(r.template.nodes, 1)
	processes, given := natural(r.resources["proc"])
	if !given {
		processes = nodes
	}
	return append(append(env, r.variables...),
		"PJM_O_HOST="+hostName(),
		"PJM_SHELL="+r.interpreter()[0],
		"PJM_MPI_PROC="+strconv.Itoa(processes),
		"PJM_PROC_BY_NODE="+strconv.Itoa((processes+nodes-1)/nodes))
}

// interpreter is the script's #! line, split as Linux splits it, or else the login shell.
func (r *request) interpreter() []string {
	firstLine, _, _ := strings.Cut(string(r.script), "\n")
	if line, found := strings.CutPrefix(firstLine, "#!"); found {
		program, argument, _ := strings.Cut(strings.Trim(line, " \t"), " ")
		if argument = strings.TrimSpace(argument); argument != "" {
			return []string{program, argument}
		}
		return []string{program}
	}
	return []string{cmp.Or(os.Getenv("SHELL"), "/bin/bash")}
}

// environment adds PJM's variables, and the stand-in module, to what pjsub saved.
func (s store) environment(t *task, submitted []string, nodeFile string) []string {
	env := append(slices.Clone(submitted),
		"PJM_ENVIRONMENT=BATCH", "PJM_DPREFIX=#PJM", "PJM_RSCUNIT="+resourceUnit, "PJM_RSCGRP="+t.group,
		"PJM_JOBID="+strconv.Itoa(t.id), "PJM_SUBJOBID="+t.fullID(), "PJM_JOBNAME="+t.name,
		"PJM_O_WORKDIR="+t.workdir, "PJM_JOBDIR="+t.workdir, "PWD="+t.workdir, "PJM_O_NODEINF="+nodeFile,
		"PJM_STDOUT_PATH="+t.stdout, "PJM_STDERR_PATH="+t.stderr, "PJM_ELAPSE_LIMIT="+strconv.Itoa(t.elapseLimit))
	if t.nodes > 0 {
		env = append(env, "PJM_NODE="+strconv.Itoa(t.nodes))
	} else {
		env = append(env, "PJM_VNODE=1", "PJM_VNODE_CORE="+strconv.Itoa(t.cores))
	}
	switch t.model {
	case bulk:
		env = append(env, "PJM_BULKNUM="+strconv.Itoa(t.number))
	case step:
		env = append(env, "PJM_STEPNUM="+strconv.Itoa(t.number))
	}

	var path string
	hasModule := false
	for _, entry := range submitted {
		if value, found := strings.CutPrefix(entry, "PATH="); found {
			path = value
		}
		hasModule = hasModule || strings.HasPrefix(entry, "BASH_FUNC_module%%=")
	}
	for _, folder := range filepath.SplitList(path) {
		_, err := os.Stat(filepath.Join(folder, "module"))
		hasModule = hasModule || err == nil
	}
	if hasModule {
		return env
	}
	return append(env, "BASH_FUNC_module%%="+moduleFunction, fmt.Sprintf("PATH=%s:%s", path, s.path(toolsFolder)))
}

func userName() string { return cmp.Or(os.Getenv("USER"), os.Getenv("LOGNAME"), "ku00000001") }

func hostName() string {
	name, _ := os.Hostname()
	return cmp.Or(name, "localhost")
}
