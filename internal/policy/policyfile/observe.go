package policyfile

import (
	"os"
	"path/filepath"
	"sync"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/state"
)

var executable = sync.OnceValues(os.Executable)

// Observer returns [engine.Observe] for a machine. A policy names the files that
// it protects by their usual paths; this tells the engine where a variable or a
// link has put them instead, and which file is the running program.
func Observer(host agents.Host, dir state.Dir) func(engine.Request) engine.Request {
	moved := sync.OnceValue(func() []engine.Moved { return findMoved(host, dir) })
	return func(req engine.Request) engine.Request { return engine.ObserveFunc(req, host.Home, moved) }
}

func findMoved(host agents.Host, dir state.Dir) []engine.Moved {
	var moved []engine.Moved
	add := func(path, usual string) { moved = append(moved, engine.Moved{Path: path, Usual: usual}) }
	if program, err := executable(); err == nil {
		add(program, "~/.local/bin/vanzik")
	}
	if path, err := filepath.Abs(string(dir)); err == nil && dir != "" {
		add(path, "~/.vanzik")
		add(state.Dir(path).Policy(), "~/.vanzik/policy.yaml")
	}
	for _, folder := range []string{"~/.ssh", "~/.aws", "~/.gnupg"} {
		add(folder, folder)
	}
	plain := agents.Host{OS: host.OS, Home: host.Home}
	for _, agent := range registry.All() {
		if path, ok := agent.File(host, agents.User); ok {
			usual, _ := agent.File(plain, agents.User)
			add(path, usual)
			add(filepath.Dir(path), filepath.Dir(usual))
		}
	}
	return moved
}
