package conformance

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

func mkdir(path string) transport.Op { return transport.Op{Kind: transport.Mkdir, Path: path} }

func remove(path string) transport.Op { return transport.Op{Kind: transport.Remove, Path: path} }

func rename(from, to string) transport.Op {
	return transport.Op{Kind: transport.Rename, Path: from, To: to}
}

func replace(from, to string) transport.Op {
	return transport.Op{Kind: transport.Rename, Path: from, To: to, Replace: true}
}

func copyFile(from, to string) transport.Op {
	return transport.Op{Kind: transport.Copy, Path: from, To: to}
}

func symlink(path, text string) transport.Op {
	return transport.Op{Kind: transport.Symlink, Path: path, To: text}
}

// changes applies operations, after which a shell condition must be true.
func (f *scratch) changes(contract, then string, ops ...transport.Op) {
	f.succeeds(contract, f.change(ops...))
	f.holds(contract, then)
}

func makesAndCopies(f *scratch) {
	f.sampleFile()
	f.sh("mkdir usual; mkdir -m 711 old; chmod 666 file")
	withPerm := func(path string, perm fs.FileMode) transport.Op {
		return transport.Op{Kind: transport.Mkdir, Path: path, Perm: perm}
	}
	f.changes("Mkdir creates Path and its parents", "test -d a/b/c", mkdir("a/b/c"))
	f.same("Mkdir without Perm gives the usual mode", f.mode("a/b/c"), f.mode("usual"))
	f.changes("a Mkdir may follow its parent's", "test -d open/private", withPerm("open", 0o777), withPerm("open/private", 0o700), withPerm("old", 0o700))
	f.same("Perm is the exact mode of a new directory", f.mode("open")+" "+f.mode("open/private"), "drwxrwxrwx drwx------")
	f.same("Mkdir leaves a directory that exists as it is", f.mode("old"), "drwx--x--x")
	f.fails("Mkdir fails if a file has the name", f.change(mkdir("file")))

	f.changes("Copy copies a file's content", `test "$(cat copy)" = 0123456789 && test -f file && ! test copy -ef file`, copyFile("file", "copy"))
	f.same("Copy keeps the mode", f.mode("copy"), "-rw-rw-rw-")
	f.holds("Copy keeps the modification time", sameTime, "copy", "file")
	f.fails("Copy takes only a regular file", f.change(copyFile("usual", "other")))

	f.changes("Symlink makes a link whose text is To", `test "$(readlink link)" = '-x/../a b'`, symlink("link", "-x/../a b"))
	f.failsWith("Symlink fails if a directory has the name", f.change(symlink("usual", "file")), fs.ErrExist)
}

func renames(f *scratch) {
	f.sh("mkdir dir empty; echo a >a; echo b >b; echo inner >dir/inner; ln -s dir link; ln -s absent dangling")
	for _, op := range []transport.Op{rename("a", "b"), rename("a", "empty"), rename("dir", "empty"), rename("a", "dangling"), rename("a", "link")} {
		contract := fmt.Sprintf("Rename without Replace refuses a name in use, as from %s to %s", op.Path, op.To)
		f.failsWith(contract, f.change(op), fs.ErrExist)
		f.same(contract, f.sh("cat a b dir/inner; ls -A empty; test -h link; test -h dangling"), "a\nb\ninner\n")
	}
	f.fails("Rename never moves a file into a directory at To", f.change(replace("a", "dir")))
	f.changes("Rename moves a link itself", "test -h moved && ! test -h link && test -d dir", rename("link", "moved"))
	f.changes("Rename moves a dangling link", "test -h empty/dangling", rename("dangling", "empty/dangling"))
	f.changes("Rename with Replace replaces a file", `test "$(cat b)" = a && ! test -e a`, replace("a", "b"))
	f.changes("Rename with Replace replaces a link itself", "test -f moved && ! test -e dir/b", replace("b", "moved"))
	f.changes("Rename with Replace takes an unused name", "test -f free", replace("moved", "free"))
	f.changes("Rename moves a directory", "test -f empty/new/inner && ! test -e dir", rename("dir", "empty/new"))
}

func removes(f *scratch) {
	f.sh("mkdir -p kept tree/sub; : >kept/file; : >tree/sub/.file; : >file; mkfifo fifo; ln -s ../kept tree/link; ln -s kept link; ln -s absent dangling")
	f.changes("Remove deletes a link, not what it leads to", "! test -h link && test -f kept/file", remove("link"))
	f.changes("Remove deletes all below Path, and follows no link there", "! test -e tree && test -f kept/file", remove("tree"))
	f.succeeds("Remove takes any kind of file, and a missing one", f.change(remove("file"), remove("absent"), remove("absent/below"), remove("fifo"), remove("dangling"), remove("*")))
	f.same("Remove deletes what it is given and no more", f.names(), "kept ")
}

func changesInOrder(f *scratch) {
	f.succeeds("Change takes an empty list", f.change())
	f.sh("echo a >a; echo b >b")
	f.changes("Change applies operations in order", `test "$(cat link)" = a && ! test -e dir`,
		mkdir("dir"), copyFile("a", "dir/copy"), rename("dir/copy", "moved"), remove("dir"), symlink("link", "moved"))
	f.failsWith("Change reports a failure among its neighbours", f.change(mkdir("before"), rename("moved", "free"), rename("a", "b"), remove("b")), fs.ErrExist)
	f.holds("Change stops after a failure", `test -d before && test "$(cat a b)" = "$(printf 'a\nb')"`)

	const count = 100
	f.sh(`mkdir from copies renamed; n=0; while test $((n += 1)) -le "$1"; do echo $n >from/$n; done`, fmt.Sprint(count))
	var copies, moves []transport.Op
	var want strings.Builder
	for n := 1; n <= count; n++ {
		// Some keep their name and some do not, as a batch of cp or mv would tell apart.
		name := fmt.Sprint(n, strings.Repeat(".new", n%2))
		copies = append(copies, copyFile(fmt.Sprint("from/", n), "copies/"+name))
		moves = append(moves, rename(fmt.Sprint("from/", n), "renamed/"+name))
		fmt.Fprintf(&want, "%d %d\n", n, n)
	}
	const contract = "one Change takes many copies and renames"
	f.succeeds(contract, f.change(append(copies, moves...)...))
	f.same(contract, f.sh(`rmdir from; n=0; while test $((n += 1)) -le "$1"; do
		name=$n; test $((n % 2)) = 0 || name=$n.new
		read -r copy <copies/$name; read -r renamed <renamed/$name; echo $copy $renamed; done`, fmt.Sprint(count)), want.String())
}
