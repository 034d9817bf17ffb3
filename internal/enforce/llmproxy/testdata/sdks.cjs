// Reads {api, url, reply, streamed} on stdin, has the provider's official SDK
// fetch that reply one byte at a time, and prints the text and commands that it found.
const Anthropic = require("@anthropic-ai/sdk");
const OpenAI = require("openai");

const apis = {
  async anthropic(url, body, streamed) {
    const { messages } = new Anthropic({ baseURL: url, apiKey: "dummy" });
    const request = { ...body, max_tokens: 1, messages: [] };
    const { content } = await (streamed ? messages.stream(request).finalMessage() : messages.create(request));
    return [content.map((block) => block.text), content.map((block) => block.input)];
  },
  async chat(url, body, streamed) {
    const { completions } = new OpenAI({ baseURL: `${url}/v1`, apiKey: "dummy" }).chat;
    const request = { ...body, messages: [] };
    const { message } = (await (streamed ? completions.stream(request).finalChatCompletion() : completions.create(request))).choices[0];
    return [[message.content], (message.tool_calls ?? []).map((call) => JSON.parse(call.function.arguments))];
  },
  async responses(url, body, streamed) {
    const { responses } = new OpenAI({ baseURL: `${url}/v1`, apiKey: "dummy" });
    const { output } = await (streamed ? responses.stream(body).finalResponse() : responses.create(body));
    return [output.map((item) => item.content?.[0].text), output.map((item) => item.arguments && JSON.parse(item.arguments))];
  },
};

(async () => {
  const { api, url, reply, streamed } = JSON.parse(require("fs").readFileSync(0, "utf8"));
  const [texts, inputs] = await apis[api](url, { model: "m", reply, piece: 1 }, streamed);
  console.log(JSON.stringify({ text: texts.join(""), commands: inputs.filter(Boolean).map((input) => input.command) }));
})();
