<?xml version="1.0" encoding="UTF-8"?>
<!-- Made-up rates in the form of the ECB's daily file, for trying "krog-node run". -->
<gesmes:Envelope xmlns:gesmes="http://www.gesmes.org/xml/2002-08-01" xmlns="http://www.ecb.int/vocabulary/2002-08-01/eurofxref">
	<gesmes:subject>Sample rates</gesmes:subject>
	<Cube>
		<Cube time='today'>
			<Cube currency='USD' rate='1.0850'/>
			<Cube currency='JPY' rate='163.42'/>
			<Cube currency='GBP' rate='0.83215'/>
			<Cube currency='CHF' rate='0.9375'/>
		</Cube>
	</Cube>
</gesmes:Envelope>
