package agents

import (
	"context"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
)

// anthropicChat is a conversation over the Messages API.
type anthropicChat struct {
	service anthropic.MessageService
	params  anthropic.MessageNewParams
}

// newAnthropic uses the service without a client, which would read the process's environment.
func newAnthropic(o opening) *anthropicChat {
	options := []option.RequestOption{option.WithEnvironmentProduction(), option.WithoutOpenTelemetry()}
	if o.key != "" {
		options = append(options, option.WithAPIKey(o.key))
	}
	if o.baseURL != "" {
		options = append(options, option.WithBaseURL(o.baseURL))
	}
	c := &anthropicChat{service: anthropic.NewMessageService(options...), params: anthropic.MessageNewParams{
		Model: o.model, MaxTokens: maxOutputTokens,
		System:   []anthropic.TextBlockParam{{Text: o.system}},
		Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(o.user))},
	}}
	for _, t := range o.tools {
		c.params.Tools = append(c.params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: t.name, Description: anthropic.String(t.description),
			InputSchema: anthropic.ToolInputSchemaParam{Properties: t.properties(), Required: t.required},
		}})
	}
	return c
}

func (c *anthropicChat) send(ctx context.Context, results []result) (reply, error) {
	var blocks []anthropic.ContentBlockParamUnion
	for _, r := range results {
		blocks = append(blocks, anthropic.NewToolResultBlock(r.id, r.text, r.failed))
	}
	if len(blocks) > 0 {
		c.params.Messages = append(c.params.Messages, anthropic.NewUserMessage(blocks...))
	}
	message, err := c.service.New(ctx, c.params)
	if err != nil {
		return reply{}, err
	}
	c.params.Messages = append(c.params.Messages, message.ToParam())
	usage := message.Usage
	r := reply{input: usage.InputTokens + usage.CacheCreationInputTokens + usage.CacheReadInputTokens, output: usage.OutputTokens}
	for _, block := range message.Content {
		r.text += block.Text
		if block.Type == "tool_use" {
			r.calls = append(r.calls, call{id: block.ID, name: block.Name, arguments: string(block.Input)})
		}
	}
	return r, nil
}
