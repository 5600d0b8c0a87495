<?xml version="1.0" encoding="UTF-8"?>
<featureModel>
	<struct>
		<and name="Car" abstract="true" mandatory="true">
			<alt name="Gear Box" mandatory="true">
				<feature name="Manual"/>
				<feature name="Auto"/>
			</alt>
			<or name="Extras">
				<feature name="Radio"/>
				<feature name="Cruise"/>
			</or>
		</and>
	</struct>
	<constraints>
		<rule><imp><var>Cruise</var><conj><var>Auto</var><not><var>Radio</var></not></conj></imp></rule>
	</constraints>
</featureModel>
