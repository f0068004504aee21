package fact

import "errors"

const KindDisowned Kind = "disowned"

// PayCode is a gate's word that it was given the code of an online payment. It stands in for the
// cloud's own fact, which has the same reference, until that comes or the cloud has Disowned it.
const PayCode Method = "pay_code"

// Disowned says that the cloud knows of no sale of a pay code that a gate accepted.
type Disowned struct {
	Reference string `json:"reference"`
}

func (Disowned) Kind() Kind { return KindDisowned }

func (d Disowned) check(h Header) error {
	if d.Reference == "" {
		return errors.New("it has no reference")
	}
	return needStay(h)
}
