package control

import (
	"embed"
	"strconv"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/words"
)

//go:embed words
var files embed.FS

var catalogue = words.MustLoad(files)

// Refusal says, in any language, why what staff asked for was not done.
type Refusal struct {
	message words.Message
	values  []string
	// kind is the wider refusal that this is a case of, or nil.
	kind *Refusal
	// cause is a device's error, or nil.
	cause error
}

// Match these with errors.Is.
var (
	ErrNoLane   = &Refusal{message: "no_lane"}
	ErrNoStay   = &Refusal{message: "no_stay"}
	ErrNoOffer  = &Refusal{message: "no_offer"}
	ErrNoReason = &Refusal{message: "no_reason", values: []string{"Max", strconv.Itoa(MaxReason)}}
	ErrStale    = &Refusal{message: "stale"}
	ErrNotDue   = &Refusal{message: "not_due"}
	ErrRefused  = &Refusal{message: "refused"}
	ErrInvalid  = &Refusal{message: "invalid"}
)

func (r *Refusal) because(m words.Message, values ...string) error {
	return &Refusal{message: m, values: values, kind: r}
}

// In words the refusal in a language.
func (r *Refusal) In(l config.Language) string {
	why := catalogue.Say(l, r.message, r.values...)
	if r.kind == nil {
		return why
	}
	return catalogue.Say(l, "because", "What", r.kind.In(l), "Why", why)
}

func (r *Refusal) Error() string { return r.In(config.English) }

func (r *Refusal) Unwrap() error { return r.cause }

func (r *Refusal) Is(target error) bool { return r.kind != nil && target == r.kind }
