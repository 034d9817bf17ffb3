// Package policytext prepares a policy's text for those who may not see its secrets.
package policytext

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/engine"
)

// WithoutNotifications returns a valid policy without that section, which can
// hold webhook addresses and secrets. Wherever the layout allows it, the
// section's lines become blank, so that every rule keeps its line number.
func WithoutNotifications(text string) (string, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil || len(document.Content) == 0 {
		return "", err
	}
	root := document.Content[0]
	if blanked := blank(text, root); root.Style&yaml.FlowStyle == 0 {
		policy, err := engine.Load("policy", []byte(blanked))
		if err == nil && len(policy.Notifications.ApprovalRequired)+len(policy.Notifications.OnDeny) == 0 {
			return blanked, nil
		}
	}
	// Decoding resolves aliases and merges, so no anchor is left behind.
	var plain map[string]any
	if err := root.Decode(&plain); err != nil {
		return "", err
	}
	if _, has := plain["notifications"]; !has {
		return text, nil
	}
	delete(plain, "notifications")
	data, err := yaml.Marshal(plain)
	return string(data), err
}

// blank empties the lines from the key "notifications" up to the next key of the root.
func blank(text string, root *yaml.Node) string {
	lines := strings.Split(text, "\n")
	for i := 0; i < len(root.Content); i += 2 {
		if root.Content[i].Value != "notifications" {
			continue
		}
		end := len(lines)
		if i+2 < len(root.Content) {
			end = min(end, root.Content[i+2].Line-1)
		}
		start := min(end, root.Content[i].Line-1)
		lines = slices.Concat(lines[:start], make([]string, end-start), lines[end:])
	}
	return strings.Join(lines, "\n")
}
