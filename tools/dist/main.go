// Command dist packs built programs into release archives, with their licence
// notices and checksums. It needs nothing but Go, so tar and sha256sum may differ
// or be missing.
//
//	dist REPO FOLDER...
//
// Each FOLDER holds the programs of one platform, and becomes FOLDER.tar.gz, which
// unpacks to bin/ and share/ under the folder's name.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"os"
	"path"
	"path/filepath"
	"time"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: dist REPO FOLDER...")
	}
	repo, folders := os.Args[1], os.Args[2:]
	var checksums []byte
	for _, folder := range folders {
		archive, err := pack(repo, folder)
		if err == nil {
			err = os.WriteFile(folder+".tar.gz", archive, 0o644)
		}
		if err != nil {
			log.Fatalf("dist: %s: %v", folder, err)
		}
		checksums = fmt.Appendf(checksums, "%x  %s.tar.gz\n", sha256.Sum256(archive), filepath.Base(folder))
		fmt.Println(folder + ".tar.gz")
	}
	if err := os.WriteFile(filepath.Join(filepath.Dir(folders[0]), "checksums.txt"), checksums, 0o644); err != nil {
		log.Fatal(err)
	}
}

// pack writes no entries for folders, so that unpacking over ~/.local leaves their modes alone.
func pack(repo, folder string) ([]byte, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	zipper := gzip.NewWriter(&archive)
	writer := tar.NewWriter(zipper)
	add := func(name string, mode int64, content []byte) {
		header := &tar.Header{Name: path.Join(filepath.Base(folder), name), Mode: mode, Size: int64(len(content)), ModTime: time.Now().Truncate(time.Second)}
		err = errors.Join(err, writer.WriteHeader(header))
		_, _ = writer.Write(content) // Close reports a short file
	}
	addFile := func(name string, mode int64, source string) {
		content, readErr := os.ReadFile(source)
		err = errors.Join(err, readErr)
		add(name, mode, content)
	}
	var programs []string
	for _, entry := range entries {
		programs = append(programs, filepath.Join(folder, entry.Name()))
		addFile("bin/"+entry.Name(), 0o755, filepath.Join(folder, entry.Name()))
	}
	addFile("share/doc/tcs-mcp/LICENSE", 0o644, filepath.Join(repo, "LICENSE"))
	text, noticesErr := notices(repo, programs)
	add("share/doc/tcs-mcp/THIRD_PARTY_NOTICES.txt", 0o644, text)
	err = errors.Join(err, noticesErr, writer.Close(), zipper.Close())
	return archive.Bytes(), err
}
