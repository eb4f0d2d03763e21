<!-- Restores the projects that $(SquiggleOutput)projects lists, and has describe.targets describe them. -->
<Project>
  <Target Name="List">
    <ReadLinesFromFile File="$(SquiggleOutput)projects">
      <Output TaskParameter="Lines" ItemName="Wanted" />
    </ReadLinesFromFile>
  </Target>
  <Target Name="Restore" DependsOnTargets="List">
    <MSBuild Projects="@(Wanted)" Targets="Restore" ContinueOnError="true" />
  </Target>
  <Target Name="Describe" DependsOnTargets="List">
    <MSBuild Projects="@(Wanted)" Targets="SquiggleDescribe" ContinueOnError="true" />
  </Target>
</Project>
