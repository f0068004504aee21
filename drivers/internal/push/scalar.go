package push

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"
)

// Scalar is a JSON string, number or boolean as text, since firmwares disagree on which to send. Null is empty.
type Scalar string

func (s *Scalar) UnmarshalJSON(value []byte) error {
	switch value[0] {
	case '"', 'n':
		return json.Unmarshal(value, (*string)(s))
	case '{', '[':
		return errors.New("not a scalar")
	}
	*s = Scalar(value)
	return nil
}

func (s Scalar) String() string { return strings.TrimSpace(string(s)) }

func (s Scalar) IsTrue() bool { return s.String() == "1" || strings.EqualFold(s.String(), "true") }

// Int returns false unless s is a whole number.
func (s Scalar) Int() (int64, bool) {
	n, err := strconv.ParseInt(s.String(), 10, 64)
	return n, err == nil
}

// Time reads milliseconds since 1970, or an ISO 8601 time, which is in zone
// unless it has an offset. It returns the zero time for anything else.
func (s Scalar) Time(zone *time.Location) time.Time {
	if milliseconds, ok := s.Int(); ok {
		return time.UnixMilli(milliseconds)
	}
	text := strings.Replace(s.String(), " ", "T", 1)
	for _, offset := range []string{"Z07:00", "Z0700", ""} {
		if t, err := time.ParseInLocation("2006-01-02T15:04:05"+offset, text, zone); err == nil {
			return t
		}
	}
	return time.Time{}
}
