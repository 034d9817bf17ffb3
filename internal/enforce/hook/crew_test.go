package hook

import "testing"

func TestCrewGrowsToItsLimitAndShrinksAgain(t *testing.T) {
	const limit = 5
	workers := 0
	c := crew{limit: limit, hire: func() { workers++ }}
	c.start()
	for range 2 {
		for busy := 1; busy <= limit; busy++ {
			c.begin()
			if want := min(busy+1, limit); workers != want {
				t.Fatalf("%d calls have %d workers, not %d", busy, workers, want)
			}
		}
		for range limit {
			if !c.finish() {
				workers--
			}
		}
		if workers != standingWorkers {
			t.Fatalf("%d workers stay", workers)
		}
	}
}
