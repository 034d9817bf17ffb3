package policytest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/engine/strictyaml"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
	"github.com/vanzik/vanzik/internal/policy/toolscope"
)

// Options say how test files are run.
type Options struct {
	Policy   *engine.Policy                 // if set, replaces the one that each file names
	Fallback func() (*engine.Policy, error) // for a file that names none
	Run      *regexp.Regexp                 // if set, selects cases by name
	Home     string                         // for a file that names none
}

// Result is the outcome of one case.
type Result struct {
	File    string           `json:"file"`
	Line    int              `json:"line"`
	Name    string           `json:"name"`
	Passed  bool             `json:"passed"`
	Failure string           `json:"failure,omitempty"`
	Result  *engine.Decision `json:"result,omitempty"`
}

// RunFile runs the cases of one test file. Cases never look at the disk, so they
// give the same results everywhere.
func RunFile(file string, opts Options) ([]Result, error) {
	s, err := readSuite(file)
	if err != nil {
		return nil, err
	}
	p := opts.Policy
	switch {
	case p != nil:
	case s.Policy == "":
		p, err = opts.Fallback()
	case filepath.IsAbs(s.Policy):
		p, err = policyfile.LoadFile(s.Policy)
	default:
		p, err = policyfile.LoadFile(filepath.Join(filepath.Dir(file), s.Policy))
	}
	if err != nil {
		return nil, fmt.Errorf("the policy of %s: %w", file, err)
	}
	s.Home = cmp.Or(s.Home, opts.Home)
	var results []Result
	for i, c := range s.Tests {
		r := Result{File: file, Line: c.line, Name: cmp.Or(c.Name, fmt.Sprintf("case %d", i+1))}
		if opts.Run != nil && !opts.Run.MatchString(r.Name) {
			continue
		}
		if r.Result, err = s.run(p, c); err != nil {
			r.Failure = err.Error()
		}
		r.Passed = err == nil
		results = append(results, r)
	}
	return results, nil
}

func (s *suite) run(p *engine.Policy, c testCase) (*engine.Decision, error) {
	want := engine.Verdict(strings.ToUpper(c.Expect))
	if want.Severity() == 0 {
		return nil, fmt.Errorf("expect is %q; use ALLOW, REQUIRE_APPROVAL or DENY", c.Expect)
	}
	requests, err := s.requests(p, c)
	if err != nil {
		return nil, err
	}
	h, now := newHistory(), time.Now()
	for _, req := range c.Prior {
		if err := checkRequest(p, req); err != nil {
			return nil, fmt.Errorf("a prior request %w", err)
		}
		req.AgentID, req.SessionID = cmp.Or(req.AgentID, requests[0].AgentID), cmp.Or(req.SessionID, requests[0].SessionID)
		h.decide(p, s.placed(req), now)
	}
	var got engine.Decision
	for _, req := range requests {
		if d := h.decide(p, s.placed(req), now); d.Decision.Severity() > got.Decision.Severity() {
			got = d
		}
	}
	switch {
	case got.Decision != want:
		err = fmt.Errorf("want %s, got %s by %s on %q", want, got.Decision, got.MatchedRule, got.Matched)
	case c.ExpectRule != "" && got.MatchedRule != c.ExpectRule:
		err = fmt.Errorf("want rule %s, got %s", c.ExpectRule, got.MatchedRule)
	case !strings.Contains(got.Reason, c.ExpectReasonContains):
		err = fmt.Errorf("want a reason with %q, got %q", c.ExpectReasonContains, got.Reason)
	}
	return &got, err
}

// checkRequest refuses the slips by which a case would be denied whatever the policy says.
func checkRequest(p *engine.Policy, req engine.Request) error {
	switch scope := req.Scope; {
	case scope == "":
		return errors.New("has no scope")
	case scope == engine.ScopeShell && req.Command == "" && req.Target() != "":
		return errors.New("has no command")
	case scope == engine.ScopeFilesystem && req.Path == "" && req.Target() != "":
		return errors.New("has no path")
	case slices.Contains(engine.Scopes(), scope):
		return nil
	case slices.ContainsFunc(p.Rules(req.AgentID), func(r engine.RuleInfo) bool { return r.Scope == scope }):
		return nil
	}
	if meant, isSlip := strictyaml.Nearest(req.Scope, engine.Scopes()); isSlip {
		return fmt.Errorf("has the scope %q, which the policy does not know; did you mean %q?", req.Scope, meant)
	}
	return nil
}

// placed gives a request the file's folders and a session, unless it has its own.
func (s *suite) placed(req engine.Request) engine.Request {
	meta := map[string]string{engine.MetaHome: s.Home, engine.MetaCwd: s.Cwd}
	maps.Copy(meta, req.Meta)
	req.Meta, req.SessionID = meta, cmp.Or(req.SessionID, "test")
	return req
}

// requests returns the checks that a case makes; there is at least one.
func (s *suite) requests(p *engine.Policy, c testCase) ([]engine.Request, error) {
	hasRequest, hasHook, hasInput := c.Request != nil, c.Hook != "", c.Input != nil
	switch {
	case hasRequest == hasHook || hasHook != hasInput:
		return nil, errors.New("a case needs either request, or hook and input")
	case hasRequest:
		if err := checkRequest(p, *c.Request); err != nil {
			return nil, fmt.Errorf("the request %w", err)
		}
		return []engine.Request{*c.Request}, nil
	}
	if _, err := hint.OneOf("hook", c.Hook, registry.IDs()); err != nil {
		return nil, err
	}
	raw, err := json.Marshal(c.Input)
	if err != nil {
		return nil, fmt.Errorf("the input is not JSON: %w", err)
	}
	if text, ok := c.Input.(string); ok {
		raw = []byte(text)
	}
	installed, _ := registry.Lookup(c.Hook)
	received, err := registry.Receive(installed, raw, agents.Host{OS: runtime.GOOS, Home: s.Home})
	var call agents.Call
	if err == nil {
		call, err = received.Translate()
	}
	if err != nil {
		return nil, fmt.Errorf("the hook could not read this input: %w", err)
	}
	if len(call.Checks) == 0 {
		return nil, fmt.Errorf("the hook would not check this input (tool %q), so no policy applies to it", call.Tool)
	}
	checks := call.Checks
	for _, tool := range call.Checks {
		if scope, mapped := p.ToolScope(tool.Command); mapped && toolscope.Applies(tool) {
			checks = append(checks, toolscope.Checks(scope, tool)...)
		}
	}
	return checks, nil
}
