package api

import (
	"path"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// schemaNames are for Go types whose names need their package. OpenAPI has one namespace, and generated clients keep its names.
var schemaNames = map[string]string{
	"api.AboutPlate":       "PlateRequest",
	"api.BookingPage":      "BookingList",
	"api.Endpoint":         "ProviderSettings",
	"api.ExceptionPage":    "ExceptionList",
	"api.MqttUserList":     "MQTTUserList",
	"api.MqttUserLots":     "MQTTUserTerms",
	"api.PaymentPage":      "PaymentList",
	"api.RefundPage":       "RefundList",
	"api.Registration":     "GateRegistration",
	"api.Reported":         "ProviderEventReceipt",
	"api.SlotPage":         "SlotList",
	"api.StayPage":         "StayList",
	"api.UserPapers":       "MQTTUserPapers",
	"bays.Booked":          "BookedBay",
	"bays.Cell":            "ZoneCell",
	"bays.Layout":          "ZoneLayout",
	"bays.Map":             "SlotMap",
	"bays.Row":             "ZoneRow",
	"books.Report":         "BooksReport",
	"books.Row":            "BooksRow",
	"ledger.Aside":         "SetAsideRecord",
	"ledger.Credential":    "Token",
	"ledger.Issued":        "IssuedToken",
	"ledger.Receipt":       "NoticeReceipt",
	"ledger.Received":      "Exception",
	"ledger.Reconciled":    "ReconciledDay",
	"ledger.Standing":      "StandingAlarm",
	"monitor.View":         "NotifyStatus",
	"pricelist.Sample":     "PriceSample",
	"provider.Report":      "ProviderEvent",
	"reconcile.Difference": "ReconciliationDifference",
	"reconcile.Result":     "Reconciliation",
	"reconcile.Side":       "ReconciliationSide",
	"reconcile.Total":      "ReconciliationTotal",
	"rights.Block":         "PersonalBlock",
	"stay.Refund":          "StayRefund",
	"stay.Summary":         "Stay",
	"tariff.Line":          "QuoteLine",
}

// newSchemas puts a type's package before a name that is not listed, and that an earlier type has.
func newSchemas() huma.Registry {
	packages := map[string]string{}
	return huma.NewMapRegistry("#/components/schemas/", func(t reflect.Type, hint string) string {
		name, from := huma.DefaultSchemaNamer(t, hint), "api"
		for t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if t.Name() == "" {
			// An unnamed body is named after its request.
			name = strings.TrimSuffix(name, "Body")
		} else {
			from = path.Base(t.PkgPath())
		}
		if chosen, listed := schemaNames[from+"."+name]; listed {
			return chosen
		}
		if t.Kind() != reflect.Struct || t.Name() == "" {
			return name
		}
		if first, taken := packages[name]; taken && first != from {
			return strings.ToUpper(from[:1]) + from[1:] + name
		}
		packages[name] = from
		return name
	})
}
