// Package token knows how providers spell their credentials. It is the one list
// behind the audit log's masking, `vanzik verify` and the code guard.
package token

import "fmt"

// Kind is one spelling of a credential: a fixed head, and then a random part.
type Kind struct {
	Label string
	// Clues are texts of which every such token holds one.
	Clues []string
	// head and chars are regular expressions: the head, and one character of the random part.
	head, chars string
	// A random part is hidden from the length least on, and a real one has the
	// length full. That is 0 where the spelling proves no live secret.
	least, full int
}

// Likely is a pattern for what is better hidden. Its one group is the whole token.
func (k Kind) Likely() string { return fmt.Sprintf(`\b(%s%s{%d,})`, k.head, k.chars, k.least) }

// Certain is a pattern for a real token, whose one group is the random part.
// It is empty for a kind that public, short-lived or test values have too.
func (k Kind) Certain() string {
	if k.full == 0 {
		return ""
	}
	return fmt.Sprintf(`\b%s(%s{%d,})`, k.head, k.chars, k.full)
}

// Kinds lists the known spellings.
func Kinds() []Kind {
	const (
		upper = `[A-Z0-9]`
		plain = `[A-Za-z0-9]`
		dashy = `[\w-]`
	)
	return []Kind{
		{"an AWS access key", []string{"AKIA"}, `AKIA`, upper, 16, 16},
		{"an AWS session key", []string{"ASIA"}, `ASIA`, upper, 16, 0},
		{"a GitHub token", []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_"}, `gh[pousr]_`, plain, 20, 36},
		{"a GitHub token", []string{"github_pat_"}, `github_pat_`, dashy, 20, 60},
		{"a GitLab token", []string{"glpat-"}, `glpat-`, dashy, 20, 20},
		{"a Slack token", []string{"xoxb-", "xoxp-", "xoxa-"}, `xox[bpa]-[0-9]{8,}-`, dashy, 20, 20},
		{"a Slack token", []string{"xox", "xapp-"}, `(?:xox[a-z]|xapp)-`, dashy, 10, 0},
		{"a Slack webhook", []string{"hooks.slack.com"}, `hooks\.slack\.com/services/T\w+/B\w+/`, plain, 24, 24},
		{"a Stripe key", []string{"k_live_"}, `[sr]k_live_`, `\w`, 10, 24},
		{"a Stripe secret", []string{"k_test_", "whsec_"}, `(?:[sr]k_test|whsec)_`, `\w`, 10, 0},
		{"an Anthropic key", []string{"sk-ant-"}, `sk-ant-[a-z]+\d\d-`, dashy, 20, 40},
		{"an OpenAI key", []string{"sk-proj-", "sk-svcacct-", "sk-admin-"}, `sk-(?:proj|svcacct|admin)-`, dashy, 20, 40},
		{"an OpenAI key", []string{"T3BlbkFJ"}, `sk-[A-Za-z0-9]{20}T3BlbkFJ`, plain, 20, 20},
		{"a secret key", []string{"sk-"}, `sk-`, dashy, 20, 0},
		{"a Google API key", []string{"AIza"}, `AIza`, dashy, 30, 35},
		{"a Google client secret", []string{"GOCSPX-"}, `GOCSPX-`, dashy, 20, 28},
		{"a Google access token", []string{"ya29."}, `ya29\.`, `[\w.-]`, 20, 0},
		{"a SendGrid key", []string{"SG."}, `SG\.[\w-]{16,}\.`, dashy, 16, 43},
		{"an npm token", []string{"npm_"}, `npm_`, plain, 20, 36},
		{"a PyPI token", []string{"pypi-Ag"}, `pypi-Ag`, dashy, 20, 51},
		{"a Hugging Face token", []string{"hf_"}, `hf_`, plain, 20, 34},
		{"a Vanzik key", []string{"vzk_"}, `vzk_`, plain, 20, 26},
		{"a JSON web token", []string{"eyJ"}, `eyJ[\w-]{8,}\.[\w-]{8,}\.`, dashy, 0, 0},
	}
}
