package trace

import (
	"strconv"
	"time"
)

// otlpRequest is the JSON form of OTLP's ExportTraceServiceRequest, around a resource's attributes, our version and the spans.
const otlpRequest = `{"resourceSpans":[{"resource":{"attributes":%s},` +
	`"scopeSpans":[{"scope":{"name":"squiggle","version":%q},"spans":%s}]}]}`

// These are its parts, as far as we use them.
type (
	span struct {
		TraceID    string      `json:"traceId"`
		SpanID     string      `json:"spanId"`
		Parent     string      `json:"parentSpanId,omitempty"`
		Name       string      `json:"name"`
		Kind       int         `json:"kind"`
		Start      uint64      `json:"startTimeUnixNano,string"`
		End        uint64      `json:"endTimeUnixNano,string"`
		Attributes attributes  `json:"attributes"`
		Events     []spanEvent `json:"events,omitempty"`
		Status     struct {
			Code int `json:"code,omitempty"`
		} `json:"status"`
	}
	spanEvent struct {
		Time       uint64     `json:"timeUnixNano,string"`
		Name       string     `json:"name"`
		Attributes attributes `json:"attributes,omitempty"`
	}
	attributes []attribute
	attribute  struct {
		Key   string         `json:"key"`
		Value attributeValue `json:"value"`
	}
	attributeValue struct {
		Text   string `json:"stringValue,omitempty"`
		Number string `json:"intValue,omitempty"`
	}
)

const (
	internalSpan = 1
	errorStatus  = 2
)

// text adds an attribute, unless it is empty.
func (a *attributes) text(key, value string) {
	if value != "" {
		*a = append(*a, attribute{key, attributeValue{Text: value}})
	}
}

func (a *attributes) number(key string, value int) {
	*a = append(*a, attribute{key, attributeValue{Number: strconv.Itoa(value)}})
}

func nanos(t time.Time) uint64 { return uint64(max(0, t.UnixNano())) }
