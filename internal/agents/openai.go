package agents

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"
)

// openAIChat is a conversation over Chat Completions, which compatible servers speak too.
type openAIChat struct {
	service openai.ChatCompletionService
	params  openai.ChatCompletionNewParams
}

// newOpenAI uses the service without a client, which would read the process's environment.
func newOpenAI(o opening) *openAIChat {
	options := []option.RequestOption{option.WithEnvironmentProduction()}
	if o.key != "" {
		options = append(options, option.WithAPIKey(o.key))
	}
	if o.baseURL != "" {
		options = append(options, option.WithBaseURL(o.baseURL))
	}
	c := &openAIChat{service: openai.NewChatCompletionService(options...), params: openai.ChatCompletionNewParams{
		Model:    o.model,
		Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(o.system), openai.UserMessage(o.user)},
	}}
	for _, t := range o.tools {
		c.params.Tools = append(c.params.Tools, openai.ChatCompletionFunctionTool(shared.FunctionDefinitionParam{
			Name: t.name, Description: openai.String(t.description),
			Parameters: shared.FunctionParameters{"type": "object", "properties": t.properties(), "required": t.required},
		}))
	}
	return c
}

func (c *openAIChat) send(ctx context.Context, results []result) (reply, error) {
	for _, r := range results {
		c.params.Messages = append(c.params.Messages, openai.ToolMessage(r.text, r.id))
	}
	completion, err := c.service.New(ctx, c.params)
	if refused, ok := errors.AsType[*openai.Error](err); ok {
		return reply{}, fmt.Errorf("%w: %s", err, refused.Message)
	} else if err != nil {
		return reply{}, err
	}
	if completion == nil || len(completion.Choices) == 0 {
		return reply{}, errors.New("the endpoint's reply holds no choices")
	}
	message, usage := completion.Choices[0].Message, completion.Usage
	c.params.Messages = append(c.params.Messages, message.ToParam())
	r := reply{text: message.Content, input: usage.PromptTokens, output: usage.CompletionTokens}
	r.cost, _ = strconv.ParseFloat(usage.JSON.ExtraFields["cost"].Raw(), 64) // only some gateways report it
	for _, tc := range message.ToolCalls {
		r.calls = append(r.calls, call{id: tc.ID, name: tc.Function.Name, arguments: tc.Function.Arguments})
	}
	return r, nil
}
