package booth

import (
	"testing"

	"github.com/boomgate/boomgate/internal/words/wordstest"
)

func TestBothLanguagesHaveEveryMessage(t *testing.T) {
	wordstest.Check(t, "verdict_", "reason_", "standing_", "method_", "alarm_", "role_", "direction_", "quota_", "ask_open_", "ask_identify_", "hold_effect_",
		"shift_act_", "shift_amount_", "shift_refused_", "shift_topic_")
}
