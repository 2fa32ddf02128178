package transport

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
)

// Checksum computes the CRC that POSIX cksum prints, the one checksum that every
// host has. The zero value is ready for Write.
type Checksum struct {
	register uint32
	length   uint64
}

// Write never fails.
func (c *Checksum) Write(p []byte) (int, error) {
	c.register = feed(c.register, p)
	c.length += uint64(len(p))
	return len(p), nil
}

// Sum32 returns the checksum of what was written so far.
func (c *Checksum) Sum32() uint32 {
	var length []byte
	for n := c.length; n > 0; n >>= 8 {
		length = append(length, byte(n))
	}
	return ^bits.Reverse32(feed(c.register, length))
}

// feed uses the hardware behind hash/crc32. That CRC has cksum's polynomial with
// the bit order mirrored, so each input byte is mirrored first.
func feed(register uint32, p []byte) uint32 {
	var mirrored [4096]byte
	for len(p) > 0 {
		n := min(len(p), len(mirrored))
		i := 0
		for ; i+8 <= n; i += 8 {
			binary.BigEndian.PutUint64(mirrored[i:], bits.Reverse64(binary.LittleEndian.Uint64(p[i:])))
		}
		for ; i < n; i++ {
			mirrored[i] = bits.Reverse8(p[i])
		}
		register = ^crc32.Update(^register, crc32.IEEETable, mirrored[:n])
		p = p[n:]
	}
	return register
}
