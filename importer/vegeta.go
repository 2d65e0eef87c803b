package importer

import (
	"bufio"
	"math"

	vegeta "github.com/tsenart/vegeta/v12/lib"
)

// decodeVegeta tells the encodings apart itself, as vegeta.DecoderFor does not say which it found.
func decodeVegeta(from *source, in *bufio.Reader) decoder {
	open := vegeta.NewDecoder
	switch first, _ := in.Peek(1); {
	case first[0] == '{':
		open, from.lines = vegeta.NewJSONDecoder, true
	case first[0] >= '0' && first[0] <= '9':
		open, from.lines = vegeta.NewCSVDecoder, true
	}
	decode := open(in)
	return func() (*result, error) {
		var v vegeta.Result
		if err := decode(&v); err != nil {
			return nil, err
		}
		if v.Timestamp.IsZero() {
			return nil, advice("it has no timestamp: check the tool's format")
		}
		r := &result{
			sent: v.Timestamp, took: v.Latency, method: v.Method, url: v.URL,
			status: int(v.Code), good: v.Error == "", bytes: int64(min(v.BytesIn, math.MaxInt64)),
		}
		if v.Code == 0 {
			r.failure = classify(v.Error)
		}
		return r, nil
	}
}
