package transport_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tcs-mcp/tcs-mcp/sdk/internal/testkit"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

func TestChecksumIsWhatCksumPrints(t *testing.T) {
	testkit.Need(t, "cksum")
	// The length is part of the sum, so sizes gather where it gains a byte.
	size := rapid.OneOf(rapid.IntRange(0, 20), rapid.IntRange(250, 260), rapid.IntRange(4090, 4110), rapid.IntRange(65530, 65540))
	testkit.Property(t, func(t *rapid.T) {
		data := make([]byte, size.Draw(t, "size"))
		_, _ = rand.NewChaCha8([32]byte{rapid.Byte().Draw(t, "seed")}).Read(data)
		var sum transport.Checksum
		for piece := range slices.Chunk(data, rapid.IntRange(1, 10_000).Draw(t, "piece")) {
			_, _ = sum.Write(piece)
			sum.Sum32() // must not disturb what follows
		}
		cksum := exec.Command("cksum")
		cksum.Stdin = bytes.NewReader(data)
		want, err := cksum.Output()
		if got := fmt.Sprint(sum.Sum32(), len(data)); err != nil || got != strings.TrimSpace(string(want)) {
			t.Fatalf("got %s; cksum printed %s (%v)", got, want, err)
		}
	})
}
