// Package boltfile checks a bbolt file without trusting it. bbolt maps the file and follows whatever it
// finds, so damage can panic, fault or loop there. This package reads each page at most once, within bounds.
package boltfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
)

// These are bbolt's, for version 2 of its format.
const (
	magic, version                     = 0xED0CDAED, 2
	branchPage, leafPage, freelistPage = 0x01, 0x02, 0x10
	bucketFlag                         = 0x01
	headerSize, elementSize            = 16, 16
	bucketHeaderSize                   = 16
	metaSize, metaChecksumAt           = 64, 56
	// longList in place of a freelist's count says that the count is its first element.
	longList = 0xFFFF
)

// maxPage, with its overflow, is far above the largest record and the freelist of the largest store.
const maxPage = 32 << 20

var order = binary.NativeEndian

// ErrVersion marks a sound file of a bbolt that this program does not know.
var ErrVersion = errors.New("it was written by a later version")

// Use is what a part of the file is for.
type Use byte

const (
	// Unknown is what damage has cut off.
	Unknown Use = iota
	Live
	Free
)

// Visit is given each record, which it must not keep. Its error is damage.
type Visit func(bucket string, key, value []byte) error

// Survey is what was found.
type Survey struct {
	// Damage is the first that was met, or nil.
	Damage error

	file     io.ReaderAt
	size     int64
	pageSize int64
	uses     []Use
	visit    Visit
}

// Inspect reads a whole file whose buckets are not nested. It goes on past damage.
func Inspect(file io.ReaderAt, size int64, visit Visit) *Survey {
	s := &Survey{file: file, size: size, visit: visit}
	newest, err := s.readMetas()
	if s.note(err) {
		return s
	}
	s.uses = make([]Use, min(newest.pages, uint64(size/s.pageSize)))
	if uint64(len(s.uses)) < newest.pages {
		s.note(fmt.Errorf("it is cut short, at %d of %d pages", len(s.uses), newest.pages))
	}
	s.walk(tree{}, newest.root, span{})
	s.note(s.readFreelist(newest.freelist))
	return s
}

// Skim is Inspect without the leaves, which are all but a hundredth of a large file.
func Skim(file io.ReaderAt, size int64) *Survey { return Inspect(file, size, nil) }

// UseAt says what the byte at an offset is for.
func (s *Survey) UseAt(offset int64) Use {
	if len(s.uses) == 0 || offset/s.pageSize >= int64(len(s.uses)) {
		return Unknown
	}
	return s.uses[offset/s.pageSize]
}

func (s *Survey) note(damage error) bool {
	if s.Damage == nil {
		s.Damage = damage
	}
	return damage != nil
}

type meta struct {
	pageSize                  uint32
	root, freelist, pages, tx uint64
}

// readMetas wants both. With one, bbolt would carry on, and may have dropped the last commit in silence.
func (s *Survey) readMetas() (meta, error) {
	if s.size == 0 {
		return meta{}, errors.New("it is empty")
	}
	first, err := s.readMeta(0)
	if err != nil {
		return meta{}, err
	}
	s.pageSize = int64(first.pageSize)
	second, err := s.readMeta(s.pageSize)
	if second.tx > first.tx {
		return second, err
	}
	return first, err
}

func (s *Survey) readMeta(offset int64) (meta, error) {
	b := make([]byte, metaSize)
	if _, err := s.file.ReadAt(b, offset+headerSize); err != nil {
		return meta{}, fmt.Errorf("a meta page cannot be read: %w", err)
	}
	sum := fnv.New64a()
	sum.Write(b[:metaChecksumAt])
	m := meta{order.Uint32(b[8:]), order.Uint64(b[16:]), order.Uint64(b[32:]), order.Uint64(b[40:]), order.Uint64(b[48:])}
	switch {
	case order.Uint32(b) != magic || sum.Sum64() != order.Uint64(b[metaChecksumAt:]) || m.pageSize < headerSize+metaSize || m.pageSize > maxPage:
		return meta{}, errors.New("a meta page fails its checksum")
	case order.Uint32(b[4:]) != version:
		return meta{}, ErrVersion
	}
	return m, nil
}

// claim gives a page its one use, which is what rules out cycles.
func (s *Survey) claim(id uint64, use Use) error {
	switch {
	case id < 2 || id >= uint64(len(s.uses)):
		return fmt.Errorf("page %d is not in the file", id)
	case s.uses[id] != Unknown:
		return fmt.Errorf("page %d is used twice", id)
	}
	s.uses[id] = use
	return nil
}

// page has at least a header.
type page []byte

func (p page) flags() uint16 { return order.Uint16(p[8:]) }
func (p page) count() int    { return int(order.Uint16(p[10:])) }

// read claims a page, and returns it with its overflow.
func (s *Survey) read(id uint64) (page, error) {
	if err := s.claim(id, Live); err != nil {
		return nil, err
	}
	p := make(page, s.pageSize)
	if _, err := s.file.ReadAt(p, int64(id)*s.pageSize); err != nil {
		return nil, fmt.Errorf("page %d cannot be read: %w", id, err)
	}
	overflow := int64(order.Uint32(p[12:]))
	if order.Uint64(p) != id || overflow*s.pageSize > maxPage {
		return nil, fmt.Errorf("page %d has a bad header", id)
	}
	for next := range uint64(overflow) {
		if err := s.claim(id+1+next, Live); err != nil {
			return nil, err
		}
	}
	p = append(p, make([]byte, overflow*s.pageSize)...)
	if _, err := s.file.ReadAt(p[s.pageSize:], int64(id+1)*s.pageSize); err != nil && overflow > 0 {
		return nil, fmt.Errorf("page %d cannot be read: %w", id, err)
	}
	return p, nil
}

func (s *Survey) readFreelist(id uint64) error {
	p, err := s.read(id)
	if err != nil {
		return err
	}
	count, ids := uint64(p.count()), p[headerSize:]
	if count == longList {
		count, ids = order.Uint64(ids), ids[8:]
	}
	if p.flags() != freelistPage || count > uint64(len(ids)/8) {
		return fmt.Errorf("page %d is not the list of free pages", id)
	}
	for i := range count {
		s.note(s.claim(order.Uint64(ids[8*i:]), Free))
	}
	return nil
}
