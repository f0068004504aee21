package boltfile

import (
	"bytes"
	"errors"
	"fmt"
)

// tree is a bucket or, with no name, the list of buckets.
type tree struct{ bucket string }

// span holds the keys from low up to high, which is nil for no end.
type span struct{ low, high []byte }

type element struct {
	key, value []byte
	flags      uint32
	child      uint64
}

// walk checks the page and all below it, and reports whether it is a leaf.
func (s *Survey) walk(t tree, id uint64, within span) (leaf bool) {
	p, err := s.read(id)
	if s.note(err) {
		return false
	}
	elements, err := p.elements(within)
	if err != nil {
		s.note(fmt.Errorf("page %d %w", id, err))
		return false
	}
	if p.flags() == leafPage {
		s.visitAll(t, elements)
		return true
	}
	// Where the first child is a leaf, all are.
	skip := false
	for i, e := range elements {
		next := span{e.key, within.high}
		if i+1 < len(elements) {
			next.high = elements[i+1].key
		}
		if skip {
			s.note(s.claim(e.child, Live))
		} else {
			skip = s.walk(t, e.child, next) && s.visit == nil && t.bucket != ""
		}
	}
	return false
}

func (s *Survey) visitAll(t tree, elements []element) {
	for _, e := range elements {
		switch {
		case t.bucket == "":
			s.note(s.openBucket(e))
		case e.flags != 0:
			s.note(fmt.Errorf("a record in %.40q has bad flags", t.bucket))
		case s.visit != nil:
			s.note(s.visit(t.bucket, e.key, e.value))
		}
	}
}

func (s *Survey) openBucket(e element) error {
	malformed := fmt.Errorf("the bucket %.40q is malformed", e.key)
	if e.flags != bucketFlag || len(e.value) < bucketHeaderSize {
		return malformed
	}
	t, inline := tree{string(e.key)}, page(e.value[bucketHeaderSize:])
	if root := order.Uint64(e.value); root != 0 {
		s.walk(t, root, span{})
		return nil
	}
	if len(inline) < headerSize || order.Uint64(inline) != 0 || inline.flags() != leafPage {
		return malformed
	}
	elements, err := inline.elements(span{})
	if err != nil {
		return malformed
	}
	s.visitAll(t, elements)
	return nil
}

// elements wants them end to end, as bbolt writes them. That also catches a wrong count, which would hide records.
func (p page) elements(within span) ([]element, error) {
	leaf, next := p.flags() == leafPage, uint64(headerSize+p.count()*elementSize)
	switch {
	case !leaf && (p.flags() != branchPage || p.count() == 0), next > uint64(len(p)):
		return nil, errors.New("has a bad header")
	case p.count() == 0 && len(bytes.TrimRight(p[headerSize:], "\x00")) > 0:
		return nil, errors.New("has lost its count")
	}
	elements := make([]element, p.count())
	for i := range elements {
		at := headerSize + i*elementSize
		field := func(n int) uint64 { return uint64(order.Uint32(p[at+4*n:])) }
		e, start, keySize, valueSize := element{child: order.Uint64(p[at+8:])}, field(0), field(1), uint64(0)
		if leaf {
			e, start, keySize, valueSize = element{flags: order.Uint32(p[at:])}, field(1), field(2), field(3)
		}
		if uint64(at)+start != next || keySize == 0 || next+keySize+valueSize > uint64(len(p)) {
			return nil, errors.New("has a malformed record")
		}
		e.key, e.value = p[next:][:keySize], p[next+keySize:][:valueSize]
		next += keySize + valueSize
		if bytes.Compare(e.key, within.low) < 0 || within.high != nil && bytes.Compare(e.key, within.high) >= 0 ||
			i > 0 && bytes.Compare(e.key, elements[i-1].key) <= 0 {
			return nil, errors.New("has keys out of order")
		}
		elements[i] = e
	}
	return elements, nil
}
