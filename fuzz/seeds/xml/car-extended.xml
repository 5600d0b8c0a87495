<extendedFeatureModel chosenLayoutAlgorithm="1">
	<properties><graphics key="legendhidden" value="false"/></properties>
	<struct>
		<and name="Car" abstract="true" coordinates="1, 2">
			<description>A <!-- small --> car</description>
			<alt name="Gear&#32;Box" mandatory="true">
				<attribute name="price" type="long" value="3" unit="EUR"/>
				<feature name="Manual" mandatory="true"/>
				<feature name="Auto" mandatory="true" hidden="true"/>
			</alt>
			<or name="Extras"><feature name="Radio" mandatory="true"/><feature name="Cruise"/></or>
		</and>
	</struct>
	<constraints>
		<rule><description>No music</description><atmost1><var>Cruise</var><var>Radio</var></atmost1></rule>
		<rule><eq><var>Auto</var><disj><var>Auto</var><disj><var>Cruise</var></disj></disj></eq></rule>
	</constraints>
	<calculations Auto="true"/>
	<comments><c>none</c></comments>
	<featureOrder userDefined="true"><feature name="Radio"/></featureOrder>
</extendedFeatureModel>
