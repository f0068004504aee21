package match

import (
	"strings"

	"github.com/boomgate/boomgate/internal/parking/plate"
)

// Twins returns the plates that differ from a read in one look-alike character. They
// are few, so a list of any length can be asked for each instead of being searched.
func Twins(read plate.Plate) (twins []plate.Plate) {
	for i, char := range read {
		for _, group := range lookAlikes {
			if !strings.ContainsRune(group, char) {
				continue
			}
			for _, other := range strings.ReplaceAll(group, string(char), "") {
				twins = append(twins, read[:i]+plate.Plate(other)+read[i+1:])
			}
		}
	}
	return twins
}
