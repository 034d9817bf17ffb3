package llmproxy_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// dataOf returns the data of a stream's events of one type.
func dataOf(stream, kind string) (all []gjson.Result) {
	for line := range strings.Lines(stream) {
		if data := gjson.Parse(strings.TrimPrefix(line, "data: ")); data.Get("type").Str == kind {
			all = append(all, data)
		}
	}
	return all
}

func TestReasonsComeBeforeReleasedCalls(t *testing.T) {
	t.Parallel()
	_, p := served(t)
	calls := []string{allowed, denied, shell("echo two"), denied}
	want := []string{"text ", "text ", "text ", "tool_use call_0", "tool_use call_2"}
	label := func(block gjson.Result) string { return block.Get("type").Str + " " + block.Get("id").Str }

	var whole, streamed []string
	for _, block := range gjson.Get(p.relay(t, anthropic, anthropic.reply(false, calls...), 0), "content").Array() {
		whole = append(whole, label(block))
	}
	stream := p.relay(t, anthropic, anthropic.reply(true, calls...), 0)
	for i, start := range dataOf(stream, "content_block_start") {
		streamed = append(streamed, label(start.Get("content_block")))
		if start.Get("index").Int() != int64(i) {
			t.Errorf("block %d is %s", i, start)
		}
	}
	inputs := map[int64]string{}
	for _, delta := range dataOf(stream, "content_block_delta") {
		inputs[delta.Get("index").Int()] += delta.Get("delta.partial_json").Str
	}
	if !slices.Equal(whole, want) || !slices.Equal(streamed, want) || inputs[3] != calls[0] || inputs[4] != calls[2] {
		t.Errorf("whole: %q\nstreamed: %q, with %v", whole, streamed, inputs)
	}
}

func TestNoReasoningIsLeftWithoutItsPair(t *testing.T) {
	t.Parallel()
	_, p := served(t)
	const thinks = ""
	for _, c := range []struct {
		items []string
		// want has the ids that the provider knows, and the prefixes of those that it does not.
		want string
	}{
		{[]string{thinks, allowed}, "rs_0 fc_1"},
		{[]string{thinks, denied}, "msg"},
		{[]string{thinks, thinks, denied, allowed}, "msg fc"},
		{[]string{thinks, allowed, denied, allowed}, "rs_0 fc_1 msg fc_3"},
		{[]string{thinks, denied, thinks, allowed}, "msg rs_2 fc_3"},
		{[]string{denied, thinks}, "msg rs_1"},
	} {
		var output []any
		var stream strings.Builder
		send := func(kind string, fields object) {
			fields["type"] = kind
			data, _ := json.Marshal(fields)
			fmt.Fprintf(&stream, "event: %s\ndata: %s\n\n", kind, data)
		}
		for i, arguments := range c.items {
			it := item(i, arguments)
			if arguments == thinks {
				it = object{"type": "reasoning", "id": fmt.Sprint("rs_", i), "summary": []any{}}
			}
			output = append(output, it)
			send("response.output_item.added", object{"output_index": i, "item": it})
			send("response.output_item.done", object{"output_index": i, "item": it})
		}
		send("response.completed", object{"response": object{"output": output}})
		whole, _ := json.Marshal(object{"output": output})

		got := p.relay(t, responses, stream.String(), 0)
		if !slices.Contains(c.items, denied) && withoutKeepAlives(got) != stream.String() {
			t.Errorf("an allowed reply changed:\n%s", got)
		}
		var ended []gjson.Result
		for _, done := range dataOf(got, "response.output_item.done") {
			ended = append(ended, done.Get("item"))
		}
		for form, items := range map[string][]gjson.Result{
			"events":    ended,
			"completed": dataOf(got, "response.completed")[0].Get("response.output").Array(),
			"whole":     gjson.Get(p.relay(t, responses, string(whole), 0), "output").Array(),
		} {
			var ids []string
			for _, it := range items {
				id := it.Get("id").Str
				if len(id) > 40 {
					id, _, _ = strings.Cut(id, "_")
				}
				ids = append(ids, id)
			}
			if strings.Join(ids, " ") != c.want {
				t.Errorf("%s: got %q, want %s", form, ids, c.want)
			}
		}
	}
}
