package codex

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
	"github.com/vanzik/vanzik/settingsedit"
)

// trustsProject goes by the first of the folders that the user's settings name.
func trustsProject(user kit.Source, dirs ...string) bool {
	for _, dir := range dirs {
		for _, key := range []string{kit.RealPath(dir), dir} {
			if level := user.At(settingsedit.Path{"projects", key, "trust_level"}); level.Exists() {
				return level.Str == "trusted"
			}
		}
	}
	return false
}

// hookTrust notes a hook that Codex skips because the user has not reviewed it as it stands.
func hookTrust(s *kit.Survey, user kit.Source, h kit.Handler) {
	if len(h.Keys) != 5 { // hooks, the event, the group, hooks, the handler
		return
	}
	// Links are resolved in the project's path and in CODEX_HOME, but nowhere else.
	file, dir := h.Path, filepath.Dir(h.Path)
	if kit.InRepo(h.Scope) {
		file = filepath.Join(kit.RealPath(filepath.Dir(dir)), ".codex", filepath.Base(file))
	} else if s.Host.Env("CODEX_HOME") != "" {
		file = filepath.Join(kit.RealPath(dir), filepath.Base(file))
	}
	event := snakeCase(h.Event)
	state := settingsedit.Path{"hooks", "state", fmt.Sprintf("%s:%s:%v:%v", file, event, h.Keys[2], h.Keys[4])}
	fix := s.Agent.Info().NextStep

	switch stored := user.At(state.Child("trusted_hash")).Str; {
	case user.At(state.Child("enabled")).Type == gjson.False:
		s.Stop(user.Note(agents.SwitchedOff, state.Child("enabled"), "the hook is disabled in Codex", "type /hooks in Codex and enable it"), "disabled", h.Is)
	case stored == "":
		s.Stop(h.Note(agents.NotLoaded, h.Keys, "the hook is untrusted, so Codex skips it", fix), "untrusted", h.Is)
	case stored != hash(s.Host, event, h.At(h.Keys[:3].Child("matcher")), h.Value):
		s.Stop(h.Note(agents.NotLoaded, h.Keys, "the hook was modified or moved after it was reviewed, so Codex skips it", fix), "modified", h.Is)
	}
}

// hash returns what Codex stores when a hook is trusted: the digest of its
// fields with their defaults, as compact JSON with sorted keys.
func hash(h agents.Host, event string, matcher, handler gjson.Result) string {
	var b strings.Builder
	optional := func(key string, value gjson.Result) {
		if value.Type == gjson.String {
			fmt.Fprintf(&b, `,"%s":%s`, key, quote(value.Str))
		}
	}
	fmt.Fprintf(&b, `{"event_name":%s,"hooks":[{`, quote(event))
	if limit := handler.Get("additionalContextLimit"); limit.Type == gjson.Number && limit.Int() != 2500 {
		fmt.Fprintf(&b, `"additionalContextLimit":%d,`, limit.Int())
	}
	command := handler.Get("command").Str
	if h.OS == "windows" {
		command = cmp.Or(handler.Get("commandWindows").Str, command)
	}
	fmt.Fprintf(&b, `"async":%t,"command":%s`, handler.Get("async").Bool(), quote(command))
	if onFailure := handler.Get("onFailure"); onFailure.Exists() {
		if version := installedVersion(h); version == nil || hasOnFailure(version) {
			optional("onFailure", onFailure)
		}
	}
	optional("statusMessage", handler.Get("statusMessage"))
	timeout := int64(defaultTimeout.Seconds())
	if written := handler.Get("timeout"); written.Type == gjson.Number {
		timeout = max(written.Int(), 1)
	}
	fmt.Fprintf(&b, `,"timeout":%d,"type":"command"}]`, timeout)
	optional("matcher", matcher)
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(b.String()+"}")))
}

// quote writes a JSON string as Codex does. Go's encoders also escape U+2028 and U+2029.
func quote(s string) string {
	var b strings.Builder
	for _, r := range s {
		if i := strings.IndexRune("\"\\\b\f\n\r\t", r); i >= 0 {
			b.WriteString(`\` + `"\bfnrt`[i:i+1])
		} else if r < ' ' {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}

func snakeCase(name string) string {
	var b strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}
