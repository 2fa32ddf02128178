package main

import (
	"regexp"
	"slices"
	"strings"
)

// options are pjsub's arguments, from the directives and then the command line.
type options struct {
	resources                 map[string]string // -L, --mpi and -P, key by key
	name                      string
	stdout, stderr, statsPath string
	joinOutput, stats         bool
	variables                 []string
	exportAll                 bool
	bulk, step                bool
	parameters                []string // --sparam
	quiet, idOnly             bool
	scripts                   []string
}

var (
	resourceKey = regexp.MustCompile(`^(node|vnode|vnode-core|vnode-mem|core-mem|node-mem|elapse|rscgrp|rscunit|gpu|jobenv|` +
		`simplex|shared|short-job|rsc0[0-5]\d|proc-(core|cpu|crproc|data|lockm|msgq|openfd|psig|filesz|stack|vmem))$`)
	mpiKey    = regexp.MustCompile(`^(proc|max-proc-per-node|rank-map-bynode|rank-map-bychip)$`)
	policyKey = regexp.MustCompile(`^(vn-policy|exec-policy)$`)
	jobName   = regexp.MustCompile(`^[A-Za-z][^/\n]*$`)

	keyAliases = map[string]string{"rg": "rscgrp", "ru": "rscunit"}

	// Options that are accepted and have no effect here.
	idleFlags   = []string{"--restart", "--norestart", "--verbose"}
	idleOptions = []string{"-g", "--gname", "--gid", "-p", "-m", "--mail-list", "--comment", "--fs", "--appname", "--net-route"}
)

func invalidArgument(option, value string) error {
	return refuse("PJM 0004 pjsub Invalid option argument: %s %s.", option, value)
}

func (o *options) parse(words []string) error {
	for args := (arguments{rest: words}); args.more(); {
		switch option := args.next(); option {
		case "-j":
			o.joinOutput = true
		case "-s", "--stats", "-S", "--STATS":
			o.stats = true
		case "-X":
			o.exportAll = true
		case "--bulk":
			o.bulk = true
		case "--step":
			o.step = true
		case "-z":
			_, o.idOnly = args.optionalValue(func(word string) bool { return word == "jid" })
			o.quiet = !o.idOnly
		case "--interact", "--mswk", "--at", "-w", "-C", "--dir-prefix", "--vset":
			return refuse("PJM 0089 pjsub Not supported: %s is not simulated.", option)
		default:
			if isOperand(option) {
				o.scripts = append(o.scripts, option)
			} else if !slices.Contains(idleFlags, option) {
				if err := o.parseValued(option, &args); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (o *options) parseValued(option string, args *arguments) error {
	unknown := refuse("PJM 0001 pjsub Unknown option or no option argument: %s.", option)
	value, present := args.value()
	if !present {
		return unknown
	}
	valid := !strings.Contains(value, "\n")
	switch option {
	case "-L", "--rsc-list":
		return o.parseResources(option, value, resourceKey)
	case "--mpi":
		return o.parseResources(option, value, mpiKey)
	case "-P":
		return o.parseResources(option, value, policyKey)
	case "-N", "--name":
		o.name, valid = value, validName(value)
	case "-o", "--out":
		o.stdout = value
	case "-e", "--err":
		o.stderr = value
	case "--spath":
		o.statsPath = value
	case "--sparam":
		o.parameters = append(o.parameters, value)
	case "-x":
		variables := strings.Split(value, ",")
		o.variables = append(o.variables, variables...)
		valid = !slices.ContainsFunc(variables, func(v string) bool { return strings.Index(v, "=") < 1 })
	default:
		if !slices.Contains(idleOptions, option) {
			return unknown
		}
	}
	if !valid {
		return invalidArgument(option, value)
	}
	return nil
}

func validName(name string) bool { return len(name) <= 63 && jobName.MatchString(name) }

func (o *options) parseResources(option, list string, known *regexp.Regexp) error {
	for pair := range strings.SplitSeq(list, ",") {
		key, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
		if full, short := keyAliases[key]; short {
			key = full
		}
		if !known.MatchString(key) {
			return refuse("PJM 0003 pjsub Unknown option argument: %s %s.", option, pair)
		}
		o.resources[key] = value
	}
	return nil
}

// parseDirectives reads the #PJM lines that precede the script's first command.
func (o *options) parseDirectives(script string) error {
	for line := range strings.Lines(script) {
		line = strings.TrimSuffix(line, "\n")
		if text := strings.TrimSpace(line); text != "" && text[0] != '#' {
			break
		}
		if !strings.HasPrefix(line, "#PJM ") && !strings.HasPrefix(line, "#PJM\t") {
			continue
		}
		if len(line) > 4096 {
			return refuse("PJM 0025 pjsub Line length too long.")
		}
		words, err := splitDirective(line[len("#PJM"):])
		if err != nil {
			return err
		}
		if err := o.parse(words); err != nil {
			return err
		}
		if len(o.scripts) > 0 {
			return refuse("PJM 0009 pjsub Invalid argument: %s.", o.scripts[0])
		}
	}
	return nil
}

// splitDirective splits at blanks outside quotes, and drops a trailing comment.
func splitDirective(text string) ([]string, error) {
	var words []string
	for {
		if text = strings.TrimLeft(text, " \t"); text == "" || text[0] == '#' {
			return words, nil
		}
		var word strings.Builder
		for text != "" && text[0] != ' ' && text[0] != '\t' {
			piece, rest := text[:1], text[1:]
			if piece == `"` || piece == "'" {
				var closed bool
				if piece, rest, closed = strings.Cut(rest, piece); !closed {
					return nil, refuse("PJM 0008 pjsub Option arguments must be enclosed in quotation mark.")
				}
			}
			word.WriteString(piece)
			text = rest
		}
		words = append(words, word.String())
	}
}
