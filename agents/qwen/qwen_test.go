package qwen_test

import (
	"testing"

	"github.com/vanzik/vanzik/agents/agenttest"
	"github.com/vanzik/vanzik/agents/qwen"
)

func TestConformance(t *testing.T) { agenttest.Run(t, qwen.New()) }
