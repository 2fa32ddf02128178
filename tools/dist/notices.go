package main

import (
	"bytes"
	"debug/buildinfo"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// linkedPackage is the part of `go list -json` that leads to licences.
type linkedPackage struct {
	Dir, Root string
	Standard  bool
	Module    *struct {
		Path, Version, Dir string
		Main               bool
	}
}

var noticeName = regexp.MustCompile(`(?i)^_?(licen[cs]e|copying|notice|patents)([._-](txt|md|mit|bsd|apache.*))?$`)

// notices has the licence files of Go and of each module that the programs link,
// also those that lie in a package's own folder. A module without one is an error.
func notices(repo string, programs []string) ([]byte, error) {
	packages, goVersion, err := linkedPackages(repo, programs)
	if err != nil {
		return nil, err
	}
	files := map[string][]string{} // by component
	for _, p := range packages {
		var component, top string
		switch {
		case p.Standard:
			component, top = "Go "+goVersion, p.Root
			if noticesIn(top) == nil { // Homebrew keeps it one level up
				top = filepath.Dir(top)
			}
		case p.Module.Main:
			continue
		default:
			component, top = p.Module.Path+" "+p.Module.Version, p.Module.Dir
		}
		if noticesIn(top) == nil {
			return nil, fmt.Errorf("%s has no licence file in %s", component, top)
		}
		for dir := p.Dir; len(dir) >= len(top); dir = filepath.Dir(dir) {
			files[component] = append(files[component], noticesIn(dir)...)
		}
	}
	text := []byte("tcs-mcp's programs contain the following software, unchanged.\n" +
		"`go mod download PATH@VERSION` fetches the source code of each module.\n")
	for _, component := range slices.Sorted(maps.Keys(files)) {
		text = fmt.Appendf(text, "\n%s\n%s\n%[1]s\n", strings.Repeat("=", 78), component)
		seen := map[string]bool{}
		for _, file := range slices.Compact(slices.Sorted(slices.Values(files[component]))) {
			content, err := os.ReadFile(file)
			if err != nil {
				return nil, err
			}
			if !seen[string(content)] {
				seen[string(content)] = true
				text = fmt.Appendf(text, "\n%s\n", bytes.TrimRight(content, "\n"))
			}
		}
	}
	return text, nil
}

func noticesIn(dir string) (files []string) {
	entries, _ := os.ReadDir(dir) // the caller reports a missing licence
	for _, entry := range entries {
		if !entry.IsDir() && noticeName.MatchString(entry.Name()) {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

// linkedPackages asks Go, with the platform and tags that the programs record.
func linkedPackages(repo string, programs []string) (packages []linkedPackage, goVersion string, err error) {
	list := exec.Command("go", "list", "-deps", "-json=Dir,Root,Standard,Module")
	list.Dir, list.Stderr, list.Env = repo, os.Stderr, append(os.Environ(), "GOWORK=")
	var mains []string
	for _, program := range programs {
		info, err := buildinfo.ReadFile(program)
		if err != nil {
			return nil, "", err
		}
		mains, goVersion = append(mains, info.Path), info.GoVersion
		for _, setting := range info.Settings {
			switch setting.Key {
			case "GOOS", "GOARCH", "CGO_ENABLED":
				list.Env = append(list.Env, setting.Key+"="+setting.Value)
			case "-tags":
				list.Args = append(list.Args, "-tags="+setting.Value)
			}
		}
	}
	list.Args = append(list.Args, mains...)
	out, err := list.Output()
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		var p linkedPackage
		err = decoder.Decode(&p)
		packages = append(packages, p)
	}
	if err == nil && packages == nil {
		err = errors.New("it holds no program")
	}
	return packages, goVersion, err
}
