package guard

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
)

func TestARefusalIsShort(t *testing.T) {
	for _, folder := range []string{"src", strings.Repeat("é/", 60), strings.Repeat("x", 4000)} {
		answer := protocol.Response{Partial: []string{folder}, Notes: []string{folder}}
		for i := range 40 {
			f := protocol.Finding{Rule: "ssrf", Severity: protocol.Medium, Proven: i%2 == 0, Fix: "Check the host."}
			for line := range 30 {
				f.Hops = append(f.Hops, protocol.Hop{File: folder + "/a.ts", Line: line + 1, Text: fmt.Sprint("step ", line)})
			}
			answer.Findings = append(answer.Findings, f)
		}
		reason := outcome(answer).Reason
		flows := strings.Count(reason, "  sink ")
		if len(reason) >= 1500 || flows < 1 || flows > 3 || !strings.Contains(reason, "Nothing was written") {
			t.Errorf("%d flows in %d characters:\n%s", flows, len(reason), reason)
		}
	}
}
