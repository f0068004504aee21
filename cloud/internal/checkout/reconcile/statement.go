package reconcile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bojanz/currency"

	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/sheet"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// Statement is a payment system's file.
type Statement struct {
	Lines []orders.Movement
	// Skipped counts the rows that moved no driver's money.
	Skipped int
}

// Format settles what a file leaves open.
type Format struct {
	sheet.Options
	// Currency is that of rows which name none.
	Currency money.Currency
	Unit     config.AmountUnit
}

var columns = []sheet.Column{
	{Name: "id", Need: sheet.Required, Aliases: []string{"transaction", "transaction id", "trade no", "交易号", "交易单号"}},
	{Name: "amount", Need: sheet.Required, Aliases: []string{"gross", "gross amount", "金额", "交易金额"}},
	{Name: "currency", Need: sheet.Explicit, Aliases: []string{"currency code", "币种"}},
	{Name: "type", Need: sheet.Explicit, Aliases: []string{"transaction type", "类型", "业务类型"}},
	{Name: "status", Need: sheet.Explicit, Aliases: []string{"state", "状态", "交易状态"}},
	{Name: "payment", Aliases: []string{"payment id", "original transaction", "原交易号"}},
	{Name: "order", Aliases: []string{"order id", "merchant order", "商户订单号"}},
}

var (
	paymentWords = strings.Fields("payment charge sale 支付 收款 交易")
	refundWords  = strings.Fields("refund 退款")
	otherWords   = strings.Fields("fee payout transfer 手续费 提现")
	goodWords    = strings.Fields("succeeded success paid complete completed settled refunded 成功 支付成功 交易成功 退款成功 已退款")
	failedWords  = strings.Fields("failed canceled cancelled declined 失败 已关闭")
	// roundedID is what a spreadsheet makes of a long number.
	roundedID = regexp.MustCompile(`^\d[.,]\d+[eE]\+?\d+$|^\d[eE]\+\d+$`)
)

// Read reads a statement. Its errors are those of sheet.Read, and name every bad row.
func Read(file []byte, format Format) (s Statement, err error) {
	table, err := sheet.Read(file, columns, format.Options)
	if err != nil {
		return s, err
	}
	if !table.Has("currency") && format.Currency == "" {
		var faults sheet.Faults
		faults.Add(0, "", "it has no column named currency: add one, or name the currency, such as currency=CNY")
		return s, faults.Err()
	}
	for _, row := range table.Rows {
		if skips(row) {
			s.Skipped++
		} else {
			s.Lines = append(s.Lines, format.readLine(row))
		}
	}
	return s, table.Err()
}

func says(row sheet.Row, column string, words []string) bool {
	return slices.Contains(words, strings.ToLower(row.Text(column)))
}

// skips reports whether the row moved no driver's money. A status that leaves that open is a fault.
func skips(row sheet.Row) bool {
	if says(row, "type", otherWords) || says(row, "status", failedWords) {
		return true
	}
	if status := row.Text("status"); status != "" && !says(row, "status", goodWords) && (!says(row, "type", refundWords) || !strings.EqualFold(status, "pending")) {
		row.Fault("status", "%.50q does not say whether money moved: write succeeded or failed", status)
	}
	return false
}

func (f Format) readLine(row sheet.Row) orders.Movement {
	m := orders.Movement{Type: orders.In, Row: row.Line, Order: readID(row, "order"), Payment: readID(row, "payment")}
	if m.ID = cmp.Or(readID(row, "id"), m.Payment); m.ID == "" {
		row.Need("id")
	}
	m.Amount, m.Currency = f.readMoney(row)
	switch kind := row.Text("type"); {
	case says(row, "type", refundWords), kind == "" && m.Amount < 0:
		m.Type, m.Amount = orders.Out, max(m.Amount, -m.Amount)
	case kind != "" && !says(row, "type", paymentWords):
		row.Fault("type", "%.50q is not payment, refund, fee or payout", kind)
	case m.Amount < 0:
		row.Fault("amount", "a payment cannot be negative: if it is a refund, say so under type")
	default:
		// Where rows have ids of their own, the payment's is the one that its notice gave.
		m.ID, m.Payment = cmp.Or(m.Payment, m.ID), ""
	}
	return m
}

func readID(row sheet.Row, column string) string {
	id, _ := sheet.Cell(row, column, func(text string) (string, error) {
		if roundedID.MatchString(text) {
			return text, fmt.Errorf("a spreadsheet has rounded it to %.50s: use the file as the payment system gave it", text)
		}
		return text, orders.CheckName("the id", text)
	})
	return id
}

func (f Format) readMoney(row sheet.Row) (amount money.Amount, in money.Currency) {
	in = money.Currency(strings.ToUpper(cmp.Or(row.Text("currency"), string(f.Currency))))
	if in == "RMB" || in == "人民币" {
		in = "CNY"
	}
	switch _, known := currency.GetDigits(string(in)); {
	case !known:
		row.Fault("currency", `%.20q is not an ISO 4217 code, such as "CNY" or "EUR"`, in)
	case !row.Need("amount"):
	case f.Unit == config.MinorUnits:
		minor, _ := row.Whole("amount", -maxMinor, maxMinor)
		amount = money.Amount(minor)
	default:
		amount, _ = row.Amount("amount", in)
	}
	return amount, in
}

// maxMinor fits an int on any computer.
const maxMinor = 1<<31 - 1
