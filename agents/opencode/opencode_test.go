package opencode_test

import (
	"testing"

	"github.com/vanzik/vanzik/agents/agenttest"
	"github.com/vanzik/vanzik/agents/opencode"
)

func TestConformance(t *testing.T) { agenttest.Run(t, opencode.New()) }
