package guard

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/tidwall/sjson"

	"github.com/vanzik/vanzik/internal/base/findings"
	"github.com/vanzik/vanzik/internal/base/term"
)

// WriteReport renders a report. The formats for programs also get what the check
// did not cover, so that no findings is not taken for a clean project.
func WriteReport(w io.Writer, report findings.Report, partial []string, format findings.Format, colours term.Palette) error {
	var path string
	var value any
	switch format {
	case findings.JSON:
		path, value = "partial", append([]string{}, partial...)
	case findings.SARIF:
		path, value = "runs.0.invocations", sarifInvocations(partial)
	default:
		return report.Write(w, format, colours)
	}
	var plain, indented bytes.Buffer
	if err := report.Write(&plain, format, colours); err != nil {
		return err
	}
	whole, err := sjson.SetBytes(bytes.TrimSpace(plain.Bytes()), path, value)
	if err != nil {
		return err
	}
	if err := json.Indent(&indented, append(whole, '\n'), "", "  "); err != nil {
		return err
	}
	_, err = indented.WriteTo(w)
	return err
}

func sarifInvocations(partial []string) any {
	type object = map[string]any
	notices := []object{}
	for _, gap := range partial {
		notices = append(notices, object{"level": findings.Warning, "message": object{"text": gap}})
	}
	return []object{{"executionSuccessful": true, "toolExecutionNotifications": notices}}
}
