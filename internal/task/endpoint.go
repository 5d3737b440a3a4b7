package task

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	answerTimeout = 3 * time.Minute
	maxAnswer     = 1 << 20
)

// Endpoint is an OpenAI-compatible API.
type Endpoint struct {
	URL        *url.URL
	Model, Key string
	Dial       func(ctx context.Context, scheme, authority string) (net.Conn, error)
}

// Origin is the address that the guard checks.
func (e *Endpoint) Origin() string { return e.URL.Scheme + "://" + e.URL.Host + "/" }

// RoundTrip limits the size of the response body.
func (e *Endpoint) RoundTrip(request *http.Request) (*http.Response, error) {
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, authority string) (net.Conn, error) {
		return e.Dial(ctx, e.URL.Scheme, authority)
	}}
	response, err := transport.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswer)
	}
	return response, err
}

// Ask sends one message, with a JPEG unless that is nil. It never retries: a 429 is a usage limit.
func (e *Endpoint) Ask(ctx context.Context, admission guard.Admission, instructions, message string, picture []byte) (string, error) {
	if err := admission.Check(ctx, policy.SendPrompt); err != nil {
		return "", err
	}
	// Redirects are not followed, so that the key goes only to this address.
	client := &http.Client{Transport: e, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	options := []option.RequestOption{option.WithBaseURL(e.URL.String()), option.WithHTTPClient(client), option.WithMaxRetries(0), option.WithRequestTimeout(answerTimeout)}
	if e.Key != "" {
		options = append(options, option.WithAPIKey(e.Key))
	}
	asked := openai.UserMessage(message)
	if picture != nil {
		image := openai.ChatCompletionContentPartImageImageURLParam{URL: "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(picture)}
		asked = openai.UserMessage([]openai.ChatCompletionContentPartUnionParam{openai.TextContentPart(message), openai.ImageContentPart(image)})
	}
	var response *http.Response
	service := openai.NewChatCompletionService(append(options, option.WithResponseInto(&response))...)
	answer, err := service.New(ctx, openai.ChatCompletionNewParams{
		Model: e.Model, Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(instructions), asked},
	})
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil || response.StatusCode != http.StatusOK:
		return "", e.explain(response, err)
	case len(answer.Choices) == 0:
		return "", fault.New(fault.ProviderError, "%s gave no answer", e.URL.Host).Try("OPENAI_BASE_URL usually ends in /v1")
	}
	return answer.Choices[0].Message.Content, nil
}

func (e *Endpoint) explain(response *http.Response, err error) error {
	if failed := new(url.Error); errors.As(err, &failed) {
		err = failed.Err // without the address, which may contain a key
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fault.New(fault.Timeout, "%s gave no answer within %s", e.URL.Host, answerTimeout)
	case response == nil:
		return fault.New(fault.Network, "%s could not be reached: %v", e.URL.Host, err).Try("check OPENAI_BASE_URL")
	case response.StatusCode == http.StatusOK:
		return fault.New(fault.ProviderError, "the answer of %s is no chat completion of under 1 MB", e.URL.Host).Try("OPENAI_BASE_URL usually ends in /v1")
	}
	failure := fault.New(fault.ProviderError, "%s answered %d %s", e.URL.Host, response.StatusCode, http.StatusText(response.StatusCode))
	switch response.StatusCode {
	case http.StatusTooManyRequests:
		failure.Hint = "that is a usage limit, and was not retried"
		if after := response.Header.Get("Retry-After"); after != "" && strings.Trim(after, "0123456789") == "" {
			failure.Hint += ", and wait at least " + after + " s"
		}
	case http.StatusUnauthorized, http.StatusForbidden:
		failure.Hint = "check OPENAI_API_KEY"
	default:
		failure.Hint = "check OPENAI_BASE_URL, and the model's name in --task-model"
	}
	if reported := new(openai.Error); errors.As(err, &reported) {
		if e.Key != "" {
			reported.Message = strings.ReplaceAll(reported.Message, e.Key, "[key]")
		}
		failure.PageText = fmt.Sprintf("%.500s", reported.Message)
	}
	return failure
}
