package devin_test

import (
	"testing"

	"github.com/vanzik/vanzik/agents/agenttest"
	"github.com/vanzik/vanzik/agents/devin"
)

func TestConformance(t *testing.T) { agenttest.Run(t, devin.New()) }
