package timeline

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func inMicroseconds(r Request) Request {
	return r.With(Measures{r.Due.Truncate(time.Microsecond), r.Sent.Truncate(time.Microsecond), r.End.Truncate(time.Microsecond), r.Bytes})
}

var anyRequest = rapid.Map(rapid.Make[Request](), inMicroseconds)

func TestWhatIsPackedIsUnpackedToTheMicrosecond(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var packer Packer
		forms := rapid.SliceOfN(anyRequest, 1, 3).Draw(t, "forms")
		for range 3 {
			var want []Request
			for _, m := range rapid.SliceOf(rapid.Make[Measures]()).Draw(t, "measures") {
				request := rapid.SampledFrom(forms).Draw(t, "form").With(m)
				packer.Add(&request)
				want = append(want, inMicroseconds(request))
			}
			if packer.Len() != len(want) {
				t.Fatalf("Len is %d after %d", packer.Len(), len(want))
			}
			block := packer.Block()
			if got, err := Unpack(block); err != nil || !slices.Equal(got, want) {
				t.Fatalf("got %v, %v, want %v", got, err, want)
			}
			for cut := 1; cut < len(block); cut += 7 {
				if _, err := Unpack(block[:cut]); err == nil {
					t.Fatalf("a block cut at %d of %d was taken", cut, len(block))
				}
			}
		}
	})
}
