package main

import "github.com/xuri/excelize/v2"

// basket lays out an order whose quantity has a data validation.
func basket(l *layout) {
	l.begin("Order", nil)
	l.entries(1, 1, []entry{{"Stock", 40, ""}, {"Qty", 6, ""}, {"Price", 185.5, money}, {"Total", "=Qty*Price", money}})
	rule := excelize.NewDataValidation(true)
	rule.Sqref = "B2"
	rule.SetError(excelize.DataValidationErrorStyleStop, "Quantity", "We do not have so many.")
	l.check(rule.SetRange(1, "Stock", excelize.DataValidationTypeWhole, excelize.DataValidationOperatorBetween))
	l.check(l.AddDataValidation("Order", rule))
	l.style("B1", "B1", "", false)
}
