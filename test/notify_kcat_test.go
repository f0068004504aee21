//go:build services

package test

import (
	"bytes"
	"fmt"
	"os/exec"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/incident"
)

func TestNoticesFromKcatArePaid(t *testing.T) {
	t.Parallel()
	kafka := startKafka(t)
	m := startMall(t, kafka.Table())
	codecs := []string{"none", "gzip", "snappy", "lz4", "zstd"}
	for i, order := range m.orderAll(len(codecs)) {
		kcat := exec.CommandContext(t.Context(), "kcat", "-P", "-b", kafka.Address(), "-t", incident.Topic, "-z", codecs[i])
		kcat.Stdin = bytes.NewReader(fmt.Appendf(nil, "%s\n%[1]s\n", order.Paid().JSON()))
		if output, err := kcat.CombinedOutput(); err != nil {
			t.Fatalf("kcat: %v: %s", err, output)
		}
	}
	awaitCommitted(t, kafka, 2*len(codecs))
	m.awaitPaid(len(codecs))
}
