package version

import (
	"encoding/json"
	"errors"
	"fmt"
)

// ErrLater marks what a later release wrote, in a form that this one would misread.
var ErrLater = errors.New("install a later boomgate")

// CheckFormat refuses a format above the one that is known.
func CheckFormat(stored, known uint64) error {
	if stored > known {
		return fmt.Errorf("it has format %d and this version reads %d; %w", stored, known, ErrLater)
	}
	return nil
}

// DecodeJSON reads an object whose "format" is at most the one that is known. It looks at that first, since any other field may have changed.
func DecodeJSON[File any](text []byte, known uint64) (file File, err error) {
	var head struct {
		Format uint64 `json:"format"`
	}
	if err = json.Unmarshal(text, &head); err == nil {
		err = CheckFormat(head.Format, known)
	}
	if err == nil {
		err = json.Unmarshal(text, &file)
	}
	if err != nil {
		return *new(File), err
	}
	return file, nil
}
