package conformance

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"

	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

func hasTools(f *scratch) {
	f.sh(`mkdir tree; printf 'hay\nneedle\n' >'tree/a b'`)
	for _, c := range []struct {
		argv        []string
		stdin, want string
	}{
		{[]string{"env", "-0"}, "", "PATH="},
		{[]string{"find", "tree", "-type", "f", "-print0"}, "", "tree/a b\x00"},
		{[]string{"xargs", "-0", "cat"}, "tree/a b\x00", "hay\nneedle\n"},
		{[]string{"grep", "-n", "-H", "-I", "-E", "-e", "ne+dle", "--", "tree/a b"}, "", "tree/a b:2:needle\n"},
	} {
		contract := "the host can run " + strings.Join(c.argv, " ")
		got := f.output(contract, transport.Command{Argv: c.argv, Dir: f.dir, Stdin: []byte(c.stdin)})
		f.require(strings.Contains(got, c.want), contract, "its output lacks %q", c.want)
	}
}

func hasTar(f *scratch) {
	const (
		contract      = "a Remote host has GNU tar and gzip, for transfers"
		name, content = "dir/-odd\nname", "\x00\xff content"
	)
	host, err := f.plugin.Connect(f.ctx)
	f.succeeds("Connect describes the host", err)
	if !host.Remote {
		f.skip("only a Remote host has transfers")
	}
	run := func(stdin []byte, args ...string) string {
		return f.output(contract, transport.Command{Argv: append([]string{"tar"}, args...), Dir: f.dir, Stdin: stdin})
	}
	version := run(nil, "--version")
	f.require(strings.Contains(version, "GNU tar"), contract, "its tar is %.60q", version)

	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	packer := tar.NewWriter(zipper)
	err = packer.WriteHeader(&tar.Header{Name: name, Mode: 0o666, Size: int64(len(content))})
	_, writeErr := io.WriteString(packer, content)
	f.succeeds("the check packs its archive", errors.Join(err, writeErr, packer.Close(), zipper.Close()))
	run(packed.Bytes(), "-xzp", "-f", "-")
	f.same(contract, f.sh(`cat "$1"`, name), content)
	f.holds(contract+", and -p keeps a mode", `test -n "$(find dir -type f -perm 666)"`)

	unpacker := tar.NewReader(strings.NewReader(run([]byte(name+"\x00"), "-c", "-f", "-", "--null", "-T", "-")))
	header, err := unpacker.Next()
	if f.succeeds(contract, err); err == nil {
		data, _ := io.ReadAll(unpacker) // a short read shows in the comparison
		f.same(contract, header.Name+": "+string(data), name+": "+content)
	}
}
