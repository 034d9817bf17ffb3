package term

import "testing"

func TestUsersTextIsInert(t *testing.T) {
	const text = "é 漢\x1b[2J\u202e\u200b\x9b\r\n\tend"
	if got, want := Line(text), `é 漢\x1b[2J\u202e\u200b\x9b\r\n\tend`; got != want {
		t.Errorf("Line gave %q, want %q", got, want)
	}
	if got, want := Text(text), `é 漢\x1b[2J\u202e\u200b\x9b\r`+"\n\tend"; got != want {
		t.Errorf("Text gave %q, want %q", got, want)
	}
}

func TestShortenCountsCharacters(t *testing.T) {
	for text, want := range map[string]string{"": "", "äöüß": "äöüß", "äöüßé": "äöü…"} {
		if got := Shorten(text, 4); got != want {
			t.Errorf("Shorten(%q, 4) = %q", text, got)
		}
	}
}
