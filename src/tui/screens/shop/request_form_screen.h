/* Asking for a payment. */
#pragma once

void request_form_open(void);
