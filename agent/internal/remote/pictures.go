package remote

import (
	"bytes"
	"io"

	"github.com/boomgate/boomgate/agent/internal/evidence"
	"github.com/boomgate/boomgate/sync/wire"
)

// chunkSize is small enough that a paid flag behind it on a slow link is hardly later.
const chunkSize = 48 << 10

func (r *Remote) chunk(fetch wire.Fetch) *wire.Chunk {
	wanted := fetch.Picture
	if wanted.Lane != "" {
		return chunkOf(fetch, bytes.NewReader(r.lanes.CarPicture(wanted.Lane, wanted.Car-r.firstTurn)))
	}
	side := evidence.Side(wanted.Side)
	picture, err := r.lanes.Pictures.Open(r.lanes.FiledUnder(wanted.Stay, side), side)
	if err != nil {
		return &wire.Chunk{Request: fetch.Request}
	}
	defer picture.Close()
	return chunkOf(fetch, picture)
}

// chunkOf answers for a picture that cannot be read as for one that is not there.
func chunkOf(fetch wire.Fetch, picture io.ReadSeeker) *wire.Chunk {
	var data []byte
	size, err := picture.Seek(0, io.SeekEnd)
	if err == nil {
		_, err = picture.Seek(fetch.Offset, io.SeekStart)
	}
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(picture, chunkSize))
	}
	if err != nil {
		return &wire.Chunk{Request: fetch.Request}
	}
	return &wire.Chunk{Request: fetch.Request, Size: size, Data: data}
}
